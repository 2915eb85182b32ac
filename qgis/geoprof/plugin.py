"""Puts the algorithms in QGIS's Processing Toolbox."""

from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms.candidates import FindCandidates
from .algorithms.check import CheckSeries
from .algorithms.forecast import Forecast
from .algorithms.link import FindSeries
from .algorithms.profile import ProfileSeries
from .algorithms.report import WriteReport
from .algorithms.suspects import RankAddresses


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "geoprof"

    def name(self) -> str:
        return "geoprof"

    def icon(self) -> QIcon:
        return QIcon(str(Path(__file__).with_name("icon.svg")))

    def loadAlgorithms(self) -> None:
        for algorithm in (CheckSeries, ProfileSeries, RankAddresses, FindSeries, FindCandidates,
                          Forecast, WriteReport):
            self.addAlgorithm(algorithm())


class Plugin:
    def initProcessing(self) -> None:
        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
