"""Loads and draws layers in QGIS with no screen."""

import atexit
import functools
import os
import shutil
import tempfile
from types import SimpleNamespace

from qgis.core import (
    QgsApplication, QgsDataSourceUri, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer,
    QgsVectorLayer)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from support import manual_block

PAPER = QColor(240, 240, 236)


@functools.cache
def application():
    """QGIS starts only once in a process. Its settings are those of a new user."""
    home = tempfile.mkdtemp(prefix="geoprof-qgis.")
    atexit.register(shutil.rmtree, home)
    os.environ.update(QT_QPA_PLATFORM="offscreen", QGIS_CUSTOM_CONFIG_PATH=home, PROJ_NETWORK="OFF")
    os.environ.setdefault("XDG_RUNTIME_DIR", home)
    QgsApplication.setOrganizationName("QGIS")
    QgsApplication.setApplicationName("QGIS3")
    qgis = QgsApplication([], False)
    qgis.initQgis()
    atexit.register(qgis.exitQgis)
    return qgis


def follow_the_manual(db):
    for phrase in ["SELECT geoprof_refresh", "IF NOT EXISTS", "INSERT INTO", "CREATE VIEW"]:
        db.execute(manual_block("qgis", phrase))


def vector(db, table, column="geom", key="", where=""):
    """A layer of a table, a view, or a query in brackets."""
    uri = QgsDataSourceUri(f"dbname='{db.name}'")
    uri.setDataSource("" if table.startswith("(") else "public", table, column, where, key)
    return QgsVectorLayer(uri.uri(), table, "postgres")


def raster(db, table, where):
    """Runs the manual's line for the Python console."""
    line = manual_block("qgis", "addRasterLayer").replace("crime", db.name)
    return eval(line.replace("profiles", table).replace("series = 7", where),
                {"iface": SimpleNamespace(addRasterLayer=QgsRasterLayer)})


def styled(db, layer, style):
    document = QDomDocument()
    assert document.setContent(db.value("SELECT geoprof_qgis_style(%s)", style))[0]
    accepted, reason = layer.importNamedStyle(document)
    assert accepted, reason
    return layer


def draw(layers, extent, pixels, labels=False):
    """A finished job, of a square picture; the first layer is on top."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(layers[0].crs())
    settings.setFlag(QgsMapSettings.DrawLabeling, labels)
    settings.setBackgroundColor(PAPER)
    settings.setOutputSize(QSize(pixels, pixels))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    assert not job.errors()
    return job


def labels_of(layer):
    """The labels that QGIS places on a map of the whole layer."""
    extent = layer.extent().buffered(layer.extent().width() / 4 or 100)
    results = draw([layer], extent, 1200, labels=True).takeLabelingResults()
    return sorted(label.labelText for label in results.labelsWithinRect(extent))
