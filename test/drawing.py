"""Loads and draws layers in QGIS with no screen. Run alone, it draws the manual's picture:

    scripts/with-server /usr/bin/python3 test/drawing.py
"""

import contextlib
import os
import tempfile
from types import SimpleNamespace

from qgis.core import (
    QgsApplication, QgsDataSourceUri, QgsLayerTree, QgsLayerTreeModel, QgsLegendRenderer,
    QgsLegendSettings, QgsLineSymbol, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer,
    QgsRenderContext, QgsVectorLayer)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor, QImage, QPainter
from qgis.PyQt.QtXml import QDomDocument

from support import ROOT, Database, manual_block

PAPER = QColor(240, 240, 236)


@contextlib.contextmanager
def application(settings_directory):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    os.environ.setdefault("XDG_RUNTIME_DIR", str(settings_directory))
    qgis = QgsApplication([], False, str(settings_directory))
    qgis.initQgis()
    yield
    qgis.exitQgis()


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


def draw(layers, extent, pixels):
    """A square picture; the first layer is on top."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(layers[0].crs())
    settings.setBackgroundColor(PAPER)
    settings.setOutputSize(QSize(pixels, pixels))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    assert not job.errors()
    return job.renderedImage()


def draw_legend(painter, layers):
    tree = QgsLayerTree()
    for layer in layers:
        tree.addLayer(layer)
    model = QgsLayerTreeModel(tree)
    context = QgsRenderContext.fromQPainter(painter)
    painter.scale(context.scaleFactor(), context.scaleFactor())
    QgsLegendRenderer(model, QgsLegendSettings()).drawLegend(context)


def draw_manual_picture(db, pixels=520):
    events = styled(db, vector(db, "incidents", where="series = 7"), "events")
    peak = styled(db, vector(db, "live_peak", key="id"), "peak")
    zones = vector(db, "profiles_zones", where="series = 7")
    surface = styled(db, raster(db, "profiles", "series = 7"), "surface")
    streets = vector(db, "streets", key="id")
    streets.renderer().setSymbol(QgsLineSymbol.createSimple({"color": "#666", "width": "0.3"}))

    picture = QImage(2 * pixels + 220, pixels, QImage.Format_RGB32)
    picture.fill(QColor("white"))
    painter = QPainter(picture)
    for index, layer in enumerate([zones, surface]):
        painter.drawImage(210 + index * (pixels + 10), 0,
                          draw([peak, events, layer, streets], surface.extent(), pixels))
    draw_legend(painter, [peak, events, zones, surface])
    painter.end()
    assert picture.save(str(ROOT / "docs/images/qgis.png"))


if __name__ == "__main__":
    town = Database()
    town.execute((ROOT / "scripts/demo.sql").read_text())
    follow_the_manual(town)
    with tempfile.TemporaryDirectory() as directory, application(directory):
        draw_manual_picture(town)
