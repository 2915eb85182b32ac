"""What every algorithm shares: the connection, the layer of events, and ways to ask for more."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from qgis.core import (
    QgsProcessing, QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingFeedback,
    QgsProcessingParameterDefinition, QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink, QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField, QgsProcessingParameterProviderConnection,
    QgsProcessingParameterString, QgsProcessingUtils, QgsVectorLayer)
from qgis.PyQt.QtGui import QIcon

from . import dates
from .database import Cancelled, Database, usual_connection
from .job import Job

ANY_SHAPE = QgsProcessing.SourceType.TypeVectorAnyGeometry
POINTS = QgsProcessing.SourceType.TypeVectorPoint
LINES = QgsProcessing.SourceType.TypeVectorLine
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon


class Algorithm(QgsProcessingAlgorithm):
    """A subclass's docstring is its help."""

    NAME: str
    TITLE: str
    EVENTS = "Events of the series"

    def declare(self) -> None:
        """Adds the parameters that follow the events."""
        raise NotImplementedError

    def perform(self, job: Job) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def shortHelpString(self) -> str:
        return "\n".join(" ".join(part.split()) for part in (self.__doc__ or "").split("\n\n"))

    def icon(self) -> QIcon:
        return self.provider().icon() if self.provider() else super().icon()

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, _configuration: object = None) -> None:
        database = QgsProcessingParameterProviderConnection(
            "DATABASE", "Database with geoprof", "postgres")
        database.setGuiDefaultValueOverride(usual_connection())
        self.add(database)
        self.add_layer("INPUT", self.EVENTS)
        self.add_field("ID", "Id of an event")
        self.add_field("OCCURRED", "Date, or date and time")
        self.add_field("OCCURRED_TIME", "Time of day, if in a field of its own", advanced=True)
        self.add_field("UNTIL", "Latest date, if the time is a window", advanced=True)
        self.add_field("UNTIL_TIME", "Latest time of day, if in a field of its own", advanced=True)
        self.add_choice("DATE_ORDER", "Order of dates written as text",
                        (order.value for order in dates.Order), advanced=True)
        self.add_field("WEIGHT", "Weight of an event", advanced=True)
        self.declare()

    def prepareAlgorithm(self, parameters: dict[str, Any], context: QgsProcessingContext,
                         feedback: QgsProcessingFeedback | None) -> bool:
        """Runs in the window's thread, the only one that may look at a layer's selection."""
        chosen = parameters.get("INPUT")
        layer = (QgsProcessingUtils.mapLayerFromString(chosen, context, False)
                 if isinstance(chosen, str) else chosen)
        if feedback and isinstance(layer, QgsVectorLayer) and layer.selectedFeatureCount():
            feedback.pushWarning(
                f'All of "{layer.name()}" is used, not only the {layer.selectedFeatureCount()} '
                'selected. Tick "Selected features only" to use just those.')
        return True

    def processAlgorithm(self, parameters: dict[str, Any], context: QgsProcessingContext,
                         feedback: QgsProcessingFeedback | None) -> dict[str, object]:
        name = self.parameterAsConnectionName(parameters, "DATABASE", context)
        try:
            with Database(name, feedback or QgsProcessingFeedback()) as database:
                job = Job(self, parameters, context, database)
                self.perform(job)
                return job.results
        except Cancelled:
            return {}

    def add(self, parameter: QgsProcessingParameterDefinition, advanced: bool = False) -> None:
        if advanced:
            parameter.setFlags(
                parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        self.addParameter(parameter)

    def add_layer(self, name: str, label: str, shape: QgsProcessing.SourceType = ANY_SHAPE,
                  optional: bool = False, advanced: bool = False) -> None:
        self.add(QgsProcessingParameterFeatureSource(name, label, [shape], optional=optional),
                 advanced)

    def add_field(self, name: str, label: str, layer: str = "INPUT",
                  advanced: bool = False) -> None:
        self.add(QgsProcessingParameterField(
            name, label, parentLayerParameterName=layer, optional=True), advanced)

    def add_traits(self) -> None:
        self.add(QgsProcessingParameterField(
            "TRAITS", "Traits: fields that say how it was done", parentLayerParameterName="INPUT",
            allowMultiple=True, optional=True))

    def add_choice(self, name: str, label: str, choices: Iterable[str],
                   advanced: bool = False) -> None:
        self.add(QgsProcessingParameterEnum(name, label, list(choices), defaultValue=0), advanced)

    def add_text(self, name: str, label: str, lines: bool = False, advanced: bool = False) -> None:
        self.add(QgsProcessingParameterString(name, label, multiLine=lines, optional=True),
                 advanced)

    def add_output(self, name: str, label: str, shape: QgsProcessing.SourceType = POINTS,
                   optional: bool = False) -> None:
        self.add(QgsProcessingParameterFeatureSink(name, label, shape, optional=optional))

    def add_addresses(self, optional: bool) -> None:
        self.add_layer("ADDRESSES", "Addresses", optional=optional)
        self.add_field("ADDRESSES_ID", "Id of the person, if some have several", "ADDRESSES")
        self.add_field("ADDRESSES_LABEL", "Name to show", "ADDRESSES")
        self.add_field("ADDRESSES_SINCE", "At the address since", "ADDRESSES", advanced=True)
        self.add_field("ADDRESSES_UNTIL", "At the address until", "ADDRESSES", advanced=True)
        self.add_field("ADDRESSES_WEIGHT", "Weight of an address", "ADDRESSES", advanced=True)
