"""The Processing plugin, installed from its ZIP, against the same calls written in SQL.

It connects as a role that may create nothing and read no table, in read-only sessions.
"""

import json
import re
import threading
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from support import ROOT, Server, wait_for

core = pytest.importorskip("qgis.core", reason="QGIS is not installed (Debian: python3-qgis)")
from osgeo import gdal  # noqa: E402
from qgis import utils  # noqa: E402

import drawing  # noqa: E402
from qgis_plugin import (  # noqa: E402
    Log, Run, install, qgis_process, rows_of, save_connection, saved)

SEVEN = "ARRAY(SELECT geoprof_event(geom, id, occurred) FROM incidents WHERE series = 7)"
PEOPLE = "ARRAY(SELECT geoprof_place(home, id, name) FROM suspects)"
BURGLARY = "geoprof_event(geom, id, occurred, until, traits => traits)"
BURGLARY_FIELDS = {"OCCURRED": "occurred", "UNTIL": "until", "TRAITS": ["traits"]}
AWKWARD = "it's \"100%\"; %(srid)s \\ <b>é</b> $$ --"
# UTM zone 18N, but in feet from a corner of the town: no authority has a code for it.
LOCAL_FEET = ("+proj=tmerc +lon_0=-75 +k=0.9996 +x_0=120000 +y_0=-4480000 +datum=WGS84 +units=ft")


@pytest.fixture(scope="module")
def town(db):
    db.execute((ROOT / "scripts/demo.sql").read_text())
    role = "analyst_" + db.name
    db.execute(f"""CREATE ROLE {role} LOGIN;
                   ALTER ROLE {role} SET default_transaction_read_only = on;
                   ALTER ROLE {role} SET search_path = '';
                   REVOKE CREATE, TEMPORARY ON DATABASE {db.name} FROM PUBLIC""")
    install()
    save_connection("crime", db, role)
    yield db
    core.QgsProject.instance().clear()
    db.execute(f"DROP ROLE {role}")


def layer_of(db, query, crs=None):
    """A layer in memory, of a query with a column `geom`, carried into `crs` if that is given."""
    table = f"(SELECT row_number() OVER () AS number, * FROM ({query}) AS q)"
    request = core.QgsFeatureRequest()
    if crs:
        request.setDestinationCrs(crs, core.QgsCoordinateTransformContext())
    return drawing.vector(db, table, key="number").materialize(request)


@pytest.fixture(scope="module")
def seven(town):
    return layer_of(town, "SELECT * FROM incidents WHERE series = 7")


@pytest.fixture(scope="module")
def suspects(town):
    return layer_of(town, "SELECT id, name, home AS geom FROM suspects")


def selection(layer, expression):
    core.QgsProject.instance().addMapLayer(layer)
    layer.selectByExpression(expression)
    return core.QgsProcessingFeatureSourceDefinition(layer.id(), True)


def peak_of(layer):
    (feature,) = layer.getFeatures()
    return tuple(feature.geometry().asPoint())


def assert_map(db, run, surface, zones):
    """The three outputs are those of a surface in SQL."""
    db.execute(f"DROP TABLE IF EXISTS wanted; CREATE TABLE wanted AS SELECT {surface} AS surface")
    wanted = db.raster("surface FROM wanted")
    file = gdal.Open(run.path("SURFACE"))
    scores = np.frombuffer(file.ReadRaster(buf_type=gdal.GDT_Float64)).reshape(wanted.scores.shape)
    scores = np.where(scores == file.GetRasterBand(1).GetNoDataValue(), np.nan, scores)
    np.testing.assert_allclose(scores, wanted.scores / np.nanmax(wanted.scores), 1e-5, 1e-12)
    left, width, _, top, _, height = file.GetGeoTransform()
    assert (left + width / 2, top + height / 2, width) == pytest.approx(
        (wanted.xs[0], wanted.ys[0], wanted.cell_width), abs=1e-6)
    assert file.GetSpatialRef().GetAuthorityCode(None) == str(wanted.srid)
    assert [(zone["name"], zone["area"], bytes(zone.geometry().asWkb()))
            for zone in run.layer("ZONES").getFeatures()] == [
        (name, area, bytes(wkb)) for name, area, wkb in db.rows(
            f"SELECT name, area, ST_AsBinary(geom) FROM wanted, geoprof_zones(surface, {zones})")]
    assert peak_of(run.layer("PEAK")) == db.row(
        "SELECT ST_X(p) x, ST_Y(p) y FROM wanted, geoprof_peak(surface) p")


@pytest.mark.parametrize("options, surface, zones", [
    ({}, f"geoprof_bayes({SEVEN})", "rule => 'mass'"),
    ({"MODEL": 1}, f"geoprof_surface({SEVEN})", "rule => 'area'"),
    ({"MODEL": 1, "SETTINGS": '{"b": 600, "metric": "euclidean"}', "CELL_SIZE": 40, "RULE": 2,
      "LEVELS": "0.5, 1"},
     f"geoprof_surface({SEVEN}, b => 600, metric => 'euclidean', cell_size => 40)",
     "'{5e5, 1e6}', 'size'"),
    ({"MODEL": 2, "SETTINGS": '{"sigma": 700}', "RULE": 1, "LEVELS": "5% 10%"},
     f"geoprof_mixture({SEVEN}, 700)", "'{0.05, 0.1}', 'area'")])
def test_profile_a_selection(town, options, surface, zones):
    chosen = selection(layer_of(town, "TABLE incidents"), "series = 7")
    assert_map(town, Run("profile", INPUT=chosen, OCCURRED="occurred", **options), surface, zones)


def test_calibration_journeys_and_weights(town, seven):
    model = town.value("""SELECT geoprof_calibrate(events, home)::text FROM (
        SELECT array_agg(geom) AS events, home FROM incidents JOIN anchors USING (series)
        GROUP BY home) s""")
    lines = "SELECT ST_MakeLine(home, geom) AS geom FROM incidents JOIN anchors USING (series)"
    run = Run("profile", INPUT=seven, WEIGHT="number", SETTINGS=model,
              JOURNEYS=layer_of(town, lines))
    assert_map(town, run, f"""geoprof_bayes(
        ARRAY(SELECT geoprof_event(geom, weight => row_number() OVER ()) FROM incidents
              WHERE series = 7), '{model}', journeys => ARRAY({lines}))""", "rule => 'mass'")


def test_forecast(town, seven):
    assert_map(town, Run("forecast", INPUT=seven, OCCURRED="occurred"),
               f"geoprof_forecast({SEVEN})", "rule => 'mass'")


def test_masks_and_a_prior_of_counts(town, seven):
    keep = "SELECT ST_MakeEnvelope(403000, 4504000, 409000, 4509000, 32618) AS geom"
    lake = """SELECT ST_Multi(ST_Buffer(ST_Point(x, 4506400, 32618), 300)) AS geom
              FROM unnest(ARRAY[405600, 405900]) x"""
    wards = """SELECT people, ST_MakeEnvelope(x, 4500000, x + 6000, 4512000, 32618) AS geom
               FROM (VALUES (9000, 400000), (700, 406000)) v(people, x)"""
    run = Run("profile", INPUT=seven, MODEL=1, KEEP=layer_of(town, keep),
              EXCLUDE=layer_of(town, lake), PRIOR=layer_of(town, wards), PRIOR_WEIGHT="people")
    assert_map(town, run, f"""geoprof_weight(
        geoprof_mask(geoprof_surface({SEVEN}), ({keep}), (SELECT ST_Collect(geom) FROM ({lake}) l)),
        ARRAY(SELECT geoprof_place(geom, weight => people) FROM ({wards}) w))""", "rule => 'area'")


def test_a_raster_prior(town, seven, tmp_path):
    people = np.random.default_rng(0).integers(1, 500, (40, 50)).astype("i2")
    people[20, 20] = -9
    file = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "a.tif"), 50, 40, 1, gdal.GDT_Int16)
    file.SetGeoTransform([395000, 500, 0, 4516000, 0, -500])
    file.SetProjection(seven.crs().toWkt())
    file.GetRasterBand(1).SetNoDataValue(-9)
    file.WriteRaster(0, 0, 50, 40, people.tobytes())
    del file
    run = Run("profile", INPUT=seven, MODEL=1, PRIOR_RASTER=str(tmp_path / "a.tif"))
    assert_map(town, run, f"""geoprof_weight(geoprof_surface({SEVEN}), ST_SetValues(
        ST_AddBand(ST_MakeEmptyRaster(50, 40, 395000, 4516000, 500, -500, 0, 0, 32618),
                   '16BSI'::text, 0, -9), 1, 1, 1, ARRAY{people.tolist()}::float8[]))""",
               "rule => 'area'")

    # The same ground, in a system that the database lacks.
    file = gdal.Open(str(tmp_path / "a.tif"), gdal.GA_Update)
    file.SetGeoTransform(np.array([15000, 500, 0, 36000, 0, -500]) / 0.3048)
    file.SetProjection(core.QgsCoordinateReferenceSystem.fromProj(LOCAL_FEET).toWkt())
    del file
    other = Run("profile", INPUT=seven, MODEL=1, PRIOR_RASTER=str(tmp_path / "a.tif"))
    assert peak_of(other.layer("PEAK")) == peak_of(run.layer("PEAK"))


def test_rank_addresses_in_another_system(town, seven):
    addresses = layer_of(town, "SELECT id, name AS label, ST_Transform(home, 4326) AS geom "
                               "FROM suspects")
    run = Run("suspects", INPUT=seven, ADDRESSES=addresses, ADDRESSES_LABEL="label")
    wanted = town.rows(f"SELECT * FROM geoprof_suspects({SEVEN}, {PEOPLE})")
    assert run.rows("rank", "id", "label", "label_2", "score") == [
        (row.rank, int(row.id), row.label, row.label, pytest.approx(row.score)) for row in wanted]
    assert run.layer().crs().authid() == "EPSG:4326"


def test_a_person_is_ranked_by_the_addresses_held_at_the_time(town, seven):
    addresses = layer_of(town, """
        SELECT * FROM (SELECT id, CASE WHEN id IN (12, 3) THEN 'twice' ELSE name END AS person,
                              CASE id WHEN 12 THEN date '2020-01-01' END AS "left", home AS geom
                       FROM suspects) s""")
    for until, best in (None, 12), ("left", 3):
        run = Run("suspects", INPUT=seven, OCCURRED="occurred", ADDRESSES=addresses,
                  ADDRESSES_ID="person", ADDRESSES_UNTIL=until)
        people = dict(run.rows("person", "id"))
        assert len(people) == 19 and people["twice"] == best


def test_find_series(town):
    run = Run("link", INPUT=drawing.vector(town, "burglaries"), ID="id", **BURGLARY_FIELDS)
    wanted = town.rows(f"""SELECT id::int, series, evidence
                           FROM geoprof_link(ARRAY(SELECT {BURGLARY} FROM burglaries))""")
    assert run.rows("id", "series", "evidence") == wanted and any(row.series for row in wanted)


@pytest.mark.parametrize("key, copied", [("id", True), (None, True), (None, False)])
def test_candidates_are_all_but_the_members(town, key, copied):
    members = town.column("SELECT burglary FROM burglars WHERE offender = 1 ORDER BY 1 LIMIT 6")
    where = f"id IN {tuple(members)}"
    pool = drawing.vector(town, "burglaries")
    series = selection(pool, where)
    if copied:
        series = layer_of(town, f"SELECT id, occurred, until, traits::text, geom FROM burglaries "
                                f"WHERE {where}")
    run = Run("candidates", INPUT=series, POOL=pool, ID=key, TOP=5000, **BURGLARY_FIELDS)
    assert run.rows("id", "rank", "evidence") == town.rows(f"""
        SELECT id::int, rank, evidence FROM geoprof_candidates(
            ARRAY(SELECT {BURGLARY} FROM burglaries WHERE {where}),
            ARRAY(SELECT {BURGLARY} FROM burglaries), top => 5000)""")


def test_the_report_and_text_that_looks_like_sql(town, suspects):
    name = AWKWARD.replace('"', "")
    events = layer_of(town, "SELECT *, 'x' AS how FROM incidents WHERE series = 7")
    how = events.fields().indexOf("how")
    events.dataProvider().changeAttributeValues(
        {feature.id(): {how: AWKWARD} for feature in events.getFeatures()})
    events.dataProvider().renameAttributes({how: name})
    events.updateFields()
    run = Run("report", INPUT=events, ID="id", OCCURRED="occurred", TRAITS=[name], TITLE=AWKWARD,
              ADDRESSES=suspects, ADDRESSES_ID="id", ADDRESSES_LABEL="name", NOTES=AWKWARD)
    texts = (json.dumps({name: AWKWARD}), AWKWARD,
             json.dumps({"notes": AWKWARD, "date": str(date.today())}))
    assert Path(run.path()).read_text() == town.value(f"""
        SELECT geoprof_report(
            ARRAY(SELECT geoprof_event(geom, id, occurred, traits => %s) FROM incidents
                  WHERE series = 7),
            %s, '{{"kind": "bayes"}}', places => {PEOPLE}, details => %s)""", *texts)


def with_points(layer, *points):
    for wkt in points:
        feature = core.QgsFeature(layer.fields())
        feature.setGeometry(core.QgsGeometry.fromWkt(wkt))
        assert layer.dataProvider().addFeature(feature)
    return layer


def test_a_system_that_the_database_lacks(town):
    feet = core.QgsCoordinateReferenceSystem.fromProj(LOCAL_FEET)
    events = with_points(layer_of(town, "SELECT * FROM incidents WHERE series = 7", feet),
                         "POINT(0 0)", "")
    run = Run("profile", INPUT=events)
    x, y = town.row(f"SELECT ST_X(p) x, ST_Y(p) y FROM geoprof_peak(geoprof_bayes({SEVEN})) p")
    assert np.array(peak_of(run.layer("PEAK"))) * 0.3048 == pytest.approx(
        [x - 380000, y - 4480000], abs=60)
    assert run.layer("ZONES").crs() == feet
    assert "(0, 0)" in " ".join(run.log.warnings)


def test_a_layer_with_no_system_is_in_metres(town, suspects):
    events = with_points(layer_of(town, "SELECT * FROM incidents WHERE series = 7"), "POINT(0 0)")
    events.setCrs(core.QgsCoordinateReferenceSystem())
    run = Run("profile", INPUT=events, MODEL=1)
    assert peak_of(run.layer("PEAK")) == town.row(
        f"SELECT ST_X(p) x, ST_Y(p) y FROM geoprof_peak(geoprof_surface({SEVEN})) p")
    assert re.search(r"taken as metres.*\(0, 0\)", " ".join(run.log.warnings))
    assert "Set the CRS" in Run("suspects", INPUT=events, ADDRESSES=suspects).error
    degrees = layer_of(town, "SELECT ST_Transform(geom, 4326) AS geom FROM incidents")
    degrees.setCrs(core.QgsCoordinateReferenceSystem())
    assert "look like degrees" in Run("profile", INPUT=degrees).error


@pytest.mark.parametrize("shape", ["ST_Multi(ST_Force4D(geom))", "ST_Expand(geom, 8)"])
def test_multipoints_and_buildings_are_their_points(town, shape):
    events = layer_of(town, f"SELECT {shape} AS geom FROM incidents WHERE series = 7")
    assert_map(town, Run("profile", INPUT=events), f"geoprof_bayes({SEVEN})", "rule => 'mass'")


def test_check_and_the_log(town):
    events = with_points(layer_of(town, "SELECT * FROM incidents WHERE series = 7"),
                         "POINT(0 0)", "", "POINT(4506400 405600)")
    run = Run("check", INPUT=events)
    found = {feature["code"]: feature.geometry().asWkt() for feature in run.layer().getFeatures()}
    assert {"failed_geocode": "Point (0 0)", "missing": "",
            "swapped_axes": "Point (4506400 405600)"}.items() <= found.items()

    failure = town.error(f"""SELECT geoprof_bayes(
        {SEVEN} || geoprof_event(ST_Point(4506400, 405600, 32618), 19))""")
    error = Run("profile", INPUT=events).error
    assert failure.message_hint in error and "fid 19" in error


@pytest.mark.parametrize("options, message", [
    ({"OCCURRED": "when"}, 'no field named "when"'),
    ({"WEIGHT": "occurred"}, 'feature fid 1 has "2025-01-24" in the field "occurred"'),
    ({"SETTINGS": "b = 600"}, "must be a JSON object"),
    ({"SETTINGS": '{"b": 600}'}, "not those of the model"),
    ({"MODEL": 1, "SETTINGS": '{"b => 1); --": 600}'}, "which takes b, f, g"),
    ({"LEVELS": "5 150"}, "must be percentages"),
    ({"MODEL": 1, "RULE": 3}, "not probabilities"),
    ({"PRIOR_WEIGHT": "id"}, "needs"),
    ({"SURFACE": "/no/such/folder/a.tif"}, "Could not write"),
    ({"DATABASE": "other"}, 'no PostgreSQL connection named "other"')])
def test_mistakes_get_a_plain_message(seven, options, message):
    assert message in Run("profile", INPUT=seven, **options).error


def test_too_few_events_or_a_forgotten_selection(town):
    events = layer_of(town, "TABLE incidents")
    assert "select some" in Run("profile", INPUT=selection(events, "false")).error
    assert "two or more places" in Run("profile", INPUT=selection(events, "id = 1")).error
    assert "Selected features only" in Run("profile", INPUT=events.id()).log.warnings[0]


def test_a_missing_older_or_moved_extension(town, seven, empty_db):
    save_connection("bare", empty_db)
    assert "CREATE EXTENSION geoprof" in Run("check", DATABASE="bare", INPUT=seven).error
    empty_db.execute("""
        CREATE SCHEMA "G I S"; CREATE SCHEMA "o'prof";
        CREATE EXTENSION postgis SCHEMA "G I S"; CREATE EXTENSION postgis_raster SCHEMA "G I S";
        CREATE EXTENSION geoprof SCHEMA "o'prof" """)
    assert Run("profile", DATABASE="bare", INPUT=seven).layer("ZONES").featureCount() == 3
    empty_db.execute("UPDATE pg_extension SET extversion = '0.1.0' WHERE extname = 'geoprof'")
    error = Run("check", DATABASE="bare", INPUT=seven).error
    assert "has geoprof 0.1.0" in error and "ALTER EXTENSION geoprof UPDATE" in error


def test_a_password_is_asked_for_once(town, seven):
    class Dialog(core.QgsCredentials):
        answers = ["it's right", "wrong"]

        def request(self, realm, user, password, message=""):
            return True, "postgres", self.answers.pop()

    with Server() as server:
        admin = server.connect()
        admin.execute("ALTER ROLE postgres PASSWORD 'it''s right'")
        (Path(server.host) / "data/pg_hba.conf").write_text("local all all scram-sha-256")
        admin.execute("SELECT pg_reload_conf(), pg_sleep(0.2)")
        save_connection("guarded", admin)
        dialog = Dialog()
        dialog.setInstance(dialog)
        try:
            for _ in range(2):
                assert "does not have" in Run("check", DATABASE="guarded", INPUT=seven).error
        finally:
            dialog.setInstance(None)
        assert not dialog.answers
    assert "Could not connect" in Run("check", DATABASE="guarded", INPUT=seven).error


def test_cancel_stops_the_query_on_the_server(town):
    events = layer_of(town, """SELECT ST_Point(4e5 + 2e4 * sin(i), 45e5 + 2e4 * sin(i * i), 32618)
                               AS geom FROM generate_series(1, 5000) i""")
    running = """SELECT count(*) FROM pg_stat_activity WHERE application_name = 'geoprof for QGIS'
                 AND state = 'active' AND query LIKE '%WITH map%'
                 AND now() - query_start > '0.2s'"""
    server_log = Path(town.host) / "log"
    start, log = server_log.stat().st_size, Log()
    presser = threading.Thread(target=lambda: (wait_for(lambda: town.value(running)), log.cancel()))
    presser.start()
    run = Run("profile", log, INPUT=events, MODEL=1, CELL_SIZE=20,
              SETTINGS='{"metric": "euclidean", "b": 20000, "g": 2}')
    presser.join()
    assert not run.results and not log.errors and not town.value(running)
    assert b"canceling statement due to user request" in server_log.read_bytes()[start:]


def test_results_load_styled_and_labelled(town, seven, suspects):
    def loaded(name, output, **parameters):
        destination = core.QgsProcessingOutputLayerDefinition("memory:", core.QgsProject.instance())
        run = Run(name, **parameters, **{output: destination})
        details = run.context.layerToLoadOnCompletionDetails(run.path(output))
        details.postProcessor().postProcessLayer(run.layer(output), run.context, run.log)
        return drawing.labels_of(run.layer(output))

    assert loaded("profile", "ZONES", INPUT=seven) == ["50%", "75%", "90%"]
    assert loaded("profile", "ZONES", INPUT=seven, MODEL=1, LEVELS="10 25") == [
        "best 10%", "best 25%"]
    assert loaded("forecast", "PEAK", INPUT=seven) == ["peak"]
    people = loaded("suspects", "OUTPUT", INPUT=seven, ADDRESSES=suspects, ADDRESSES_LABEL="name")
    assert people == sorted(town.column(
        f"SELECT rank || '. ' || label FROM geoprof_suspects({SEVEN}, {PEOPLE}) WHERE rank <= 10"))

    strays = with_points(layer_of(town, "SELECT * FROM incidents WHERE series = 7"), "POINT(0 0)")
    assert loaded("check", "OUTPUT", INPUT=strays) == ["failed geocode"]
    burglaries = drawing.vector(town, "burglaries")
    shown = set(loaded("link", "OUTPUT", INPUT=burglaries, ID="id", **BURGLARY_FIELDS))
    series = set(town.column(
        f"SELECT series FROM geoprof_link(ARRAY(SELECT {BURGLARY} FROM burglaries))"))
    assert shown <= series and len(shown) > len(series) / 2  # some have no room
    assert loaded("candidates", "OUTPUT", INPUT=selection(burglaries, "id < 4"), POOL=burglaries,
                  TOP=3) == ["1", "2", "3"]


def test_zones_load_beneath_the_points_and_above_the_base_map(town, seven):
    project = core.QgsProject()
    for name, query in ("base", "TABLE jurisdiction"), ("incidents", "TABLE incidents"):
        layer = layer_of(town, query)
        layer.setName(name)
        project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
    run = Run("profile", INPUT=seven, **{
        name: core.QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
        for name in ("SURFACE", "PEAK", "ZONES")})
    run.context.setProject(project)
    for name in "SURFACE", "PEAK", "ZONES":
        layer = core.QgsProcessingUtils.mapLayerFromString(run.path(name), run.context).clone()
        layer.setName(name)
        project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
        details = run.context.layerToLoadOnCompletionDetails(run.path(name))
        details.postProcessor().postProcessLayer(layer, run.context, run.log)
    core.QgsApplication.processEvents()
    assert [layer.name() for layer in project.layerTreeRoot().checkedLayers()] == [
        "PEAK", "incidents", "ZONES", "base"]
    assert [entry.label() for entry in layer.renderer().legendSymbolItems()] == [
        f"first {level}% of the chance" for level in (50, 75, 90)]
    assert layer.renderer().orderByEnabled()


def test_qgis_process(town, seven, tmp_path):
    events = saved(with_points(seven.clone(), "POINT(0 0)"), tmp_path / "events.shp")
    answer = qgis_process("geoprof:profile", DATABASE="crime", INPUT=events, MODEL=1,
                          ZONES=tmp_path / "zones.gpkg", SURFACE=tmp_path / "surface.tif")
    assert "(0, 0)" in json.dumps(answer["log"])
    zones = core.QgsVectorLayer(answer["results"]["ZONES"])
    assert rows_of(zones, "name", "area") == town.rows(
        f"SELECT name, area FROM geoprof_zones(geoprof_surface({SEVEN}))")
    assert zones.renderer().type() == "RuleRenderer" and zones.labelsEnabled()
    surface = core.QgsRasterLayer(answer["results"]["SURFACE"])
    assert surface.renderer().type() == "singlebandpseudocolor"


@pytest.mark.parametrize("where", ["in QGIS", "from the command line"])
def test_a_model_that_finds_a_series_and_ranks_addresses(town, suspects, tmp_path, where):
    source = core.QgsProcessingModelChildParameterSource
    model = core.QgsProcessingModelAlgorithm("triage")

    def step(name, algorithm, after=None, **values):
        child = core.QgsProcessingModelChildAlgorithm(algorithm)
        child.setChildId(name)
        for key, value in values.items():
            child.addParameterSources(key, [source.fromStaticValue(value)])
        if after:
            child.addParameterSources("INPUT", [source.fromChildOutput(after, "OUTPUT")])
        return child

    series, count = town.row(f"""
        SELECT series, count(*) FROM geoprof_link(ARRAY(SELECT {BURGLARY} FROM burglaries))
        WHERE series IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 1""")
    burglaries = layer_of(town, "SELECT id, occurred::text, until::text, traits::text, geom "
                                "FROM burglaries")
    rank = step("rank", "geoprof:suspects", "pick", DATABASE="crime", JOURNEYS=None, ID=None,
                ADDRESSES=saved(suspects, tmp_path / "suspects.gpkg"))
    output = core.QgsProcessingModelOutput("people")
    output.setChildId("rank")
    output.setChildOutputName("OUTPUT")
    rank.setModelOutputs({"people": output})
    for child in (
            step("link", "geoprof:link", DATABASE="crime", ID="id", **BURGLARY_FIELDS,
                 INPUT=saved(burglaries, tmp_path / "burglaries.gpkg")),
            step("pick", "native:extractbyattribute", "link", FIELD="series", VALUE=series), rank):
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    assert model.toFile(str(tmp_path / "triage.model3"))
    (destination,) = model.destinationParameterDefinitions()
    parameters = {destination.name(): str(tmp_path / "people.gpkg")}
    if where == "in QGIS":
        assert model.run(parameters, core.QgsProcessingContext(), Log())[1]
    else:
        qgis_process(str(tmp_path / "triage.model3"), **parameters)
    assert count > 2 and rows_of(core.QgsVectorLayer(str(tmp_path / "people.gpkg")), "id") == (
        town.rows(f"""
            SELECT id::int FROM geoprof_suspects(ARRAY(
                SELECT geom FROM burglaries WHERE id::text IN (
                    SELECT id FROM geoprof_link(ARRAY(SELECT {BURGLARY} FROM burglaries))
                    WHERE series = %s)), {PEOPLE})""", series))


def test_the_plugin_has_the_extensions_version(town):
    assert utils.pluginMetadata("geoprof", "version") == town.value(
        "SELECT extversion FROM pg_extension WHERE extname = 'geoprof'")
