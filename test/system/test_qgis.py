"""The layers of docs/qgis.md, loaded and drawn by real QGIS with no screen."""

import itertools
import os
import subprocess

import numpy as np
import pytest

from support import ROOT, manual_block

core = pytest.importorskip("qgis.core", reason="QGIS is not installed (Debian: python3-qgis)")
import drawing  # noqa: E402

SERIES = "series = 7"
SURFACE = f"(SELECT geoprof_surface(geom) FROM incidents WHERE {SERIES})"

# Usual vision, then full protanopia, deuteranopia and tritanopia, in linear RGB
# (Machado, Oliveira and Fernandes 2009).
VISIONS = np.array([
    np.eye(3),
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216],
     [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413],
     [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602],
     [0.004733, 0.691367, 0.303900]]])


@pytest.fixture(scope="module")
def town(db):
    db.execute((ROOT / "scripts/demo.sql").read_text())
    drawing.follow_the_manual(db)
    drawing.application()
    return db


def lightness(colours):
    """CIE L* of sRGB colours, in a row for each kind of colour vision."""
    shares = np.array(colours) / 255
    linear = np.where(shares > 0.04045, ((shares + 0.055) / 1.055) ** 2.4, shares / 12.92)
    seen = np.clip(linear @ VISIONS.transpose(0, 2, 1), 0, 1)
    return 116 * np.cbrt(seen @ [0.2126, 0.7152, 0.0722]) - 16


def assert_dark_to_light(colours):
    assert np.diff(lightness(colours)).min() > 6


def assert_placed(db, layer, geometries, srid=32618):
    box = db.row(f"""SELECT ST_XMin(e) a, ST_YMin(e) b, ST_XMax(e) c, ST_YMax(e) d
                     FROM (SELECT ST_Extent(g)::geometry e FROM ({geometries}) q(g)) x""")
    extent = layer.extent()
    assert layer.isValid() and layer.crs().postgisSrid() == srid
    assert (extent.xMinimum(), extent.yMinimum(), extent.xMaximum(),
            extent.yMaximum()) == pytest.approx(box, rel=1e-7)


def colours_at(db, layer, places):
    """The colour drawn at each point of a query, on a map 4 cm across, centred on it."""
    rows = db.rows(f"SELECT ST_X(g), ST_Y(g) FROM ({places}) q(g)")
    reach = 1e-6 if layer.crs().isGeographic() else 0.02
    pictures = (drawing.draw([layer], core.QgsRectangle(x - reach, y - reach, x + reach, y + reach),
                             41).renderedImage() for x, y in rows)
    return [picture.pixelColor(20, 20).getRgb()[:3] for picture in pictures]


def inside_zones(arguments=""):
    return f"SELECT ST_PointOnSurface(geom) FROM geoprof_zones({SURFACE}{arguments}) ORDER BY id"


def cells_at(hit_scores):
    return f"""SELECT (SELECT ST_Centroid(geom) FROM geoprof_grid({SURFACE})
                       ORDER BY abs(hit_score - h) LIMIT 1) FROM unnest(ARRAY{hit_scores}) h"""


@pytest.fixture(params=["view", "query"])
def live(request, town):
    def load(view, style):
        query = town.value("SELECT pg_get_viewdef(%s)", view).rstrip(";")
        table = view if request.param == "view" else f"({query})"
        return drawing.styled(town, drawing.vector(town, table, key="id"), style)
    return load


def test_live_zones(town, live):
    layer = live("live_zones", "zones")
    assert_placed(town, layer, f"SELECT geom FROM geoprof_zones({SURFACE})")
    assert_dark_to_light(colours_at(town, layer, inside_zones()))


def test_live_grid(town, live):
    layer = live("live_grid", "grid")
    assert_placed(town, layer, f"SELECT geom FROM geoprof_grid({SURFACE}, 0.5)")
    assert_dark_to_light(colours_at(town, layer, cells_at([0.005, 0.03, 0.07, 0.2, 0.4])))


def test_live_peak(town, live):
    layer = live("live_peak", "peak")
    assert_placed(town, layer, f"SELECT geoprof_peak({SURFACE})")
    assert colours_at(town, layer, f"SELECT geoprof_peak({SURFACE})") == [(255, 255, 255)]


def test_events(town):
    layer = drawing.styled(town, drawing.vector(town, "incidents"), "events")
    assert colours_at(town, layer, "SELECT geom FROM incidents LIMIT 1") == [(255, 255, 255)]


def test_refresh_tables_open_styled_and_stay_so(town):
    town.execute("SELECT geoprof_refresh('profiles', 'TABLE incidents', force => true)")
    zones = drawing.vector(town, "profiles_zones", where=SERIES)
    assert_placed(town, zones, f"SELECT geom FROM geoprof_zones({SURFACE})")
    assert_dark_to_light(colours_at(town, zones, inside_zones()))
    peaks = drawing.styled(town, drawing.vector(town, "profiles", "peak"), "peak")
    assert_placed(town, peaks, "SELECT peak FROM profiles")
    assert colours_at(town, peaks, f"SELECT geoprof_peak({SURFACE})") == [(255, 255, 255)]


def test_the_browser_finds_the_tables_type_and_crs(town):
    provider = core.QgsProviderRegistry.instance().providerMetadata("postgres")
    tables = provider.createConnection(f"dbname='{town.name}'", {}).tables("public")
    found = {(table.tableName(), table.geometryColumn()): [
        (kind.wkbType, kind.crs.postgisSrid()) for kind in table.geometryColumnTypes()]
        for table in tables}
    assert found["profiles_zones", "geom"] == [(core.QgsWkbTypes.MultiPolygon, 32618)]
    assert (core.QgsWkbTypes.Point, 32618) in found["profiles", "peak"]


def zones_layer(db, arguments):
    query = f"""(SELECT id, name, geom::geometry(MultiPolygon, 32618)
                 FROM geoprof_zones({SURFACE}, {arguments}))"""
    return drawing.styled(db, drawing.vector(db, query, key="id"), "zones")


def test_nested_zones_do_not_hide_the_best(town):
    levels = "levels => '{0.01, 0.05, 0.1, 0.25, 0.5}'"
    layer = zones_layer(town, levels + ", nested => true")
    assert_dark_to_light(colours_at(town, layer, inside_zones(", " + levels)))


def test_minmax_zones_are_red_yellow_and_green_and_differ_without_hue(town):
    layer = zones_layer(town, "rule => 'minmax'")
    colours = colours_at(town, layer, inside_zones(", rule => 'minmax'"))
    hues = [drawing.QColor(*colour).hue() for colour in colours]
    assert hues[0] > 340 and 45 < hues[1] < 65 and 110 < hues[2] < 165
    for pair in itertools.combinations(colours, 2):
        assert np.abs(np.diff(lightness(pair))).min() > 12


@pytest.mark.parametrize("srid, series", [(32618, "series"), (4326, "series::text")])
def test_the_surface_of_one_series(town, srid, series):
    table = f"surfaces_{srid}"
    town.execute("SELECT geoprof_refresh(%s, %s)", table,
                 f"SELECT {series}, ST_Transform(geom, {srid}) AS geom FROM incidents")
    stored = f"surface FROM {table} WHERE series = '7'"
    layer = drawing.styled(town, drawing.raster(town, table, "series = '7'"), "surface")
    assert_placed(town, layer, f"SELECT ST_Envelope(surface) FROM (SELECT {stored}) s", srid)

    scores = town.raster(stored).scores
    block = layer.dataProvider().block(1, layer.extent(), layer.width(), layer.height())
    assert np.array_equal(np.frombuffer(bytes(block.data()), "f4").reshape(scores.shape), scores)
    assert_dark_to_light(colours_at(town, layer, f"""
        SELECT (SELECT ST_Centroid(geom) FROM geoprof_grid((SELECT {stored}))
                ORDER BY abs(score - s) LIMIT 1) FROM unnest(ARRAY[1, 0.8, 0.6, 0.4]) s"""))


def test_a_geotiff_opens_styled(town, tmp_path):
    # The system's GDAL first: the one beside a conda-forge server has no PostGIS driver.
    environment = {**os.environ, "PATH": os.defpath + os.pathsep + os.environ["PATH"]}
    for phrase in ["gdal_translate", "> surface.qml"]:
        command = manual_block("qgis", phrase).replace("crime", town.name)
        subprocess.run(command, shell=True, check=True, cwd=tmp_path, env=environment)
    (tmp_path / "surface.qml").rename(tmp_path / "series7.qml")
    layer = core.QgsRasterLayer(str(tmp_path / "series7.tif"))
    assert_placed(town, layer, f"SELECT ST_Envelope({SURFACE})")
    assert layer.renderer().type() == "singlebandpseudocolor"
    assert layer.dataProvider().sourceNoDataValue(1) == -1
    block = layer.dataProvider().block(1, layer.extent(), layer.width(), layer.height())
    assert np.array_equal(np.frombuffer(bytes(block.data()), "f4"),
                          town.raster(SURFACE).scores.ravel())
