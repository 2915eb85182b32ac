"""Distances are ground metres in every coordinate system; PostGIS's geography is the oracle."""

import re
import subprocess

import numpy as np
import pytest

from support import points, read_csv


def transformed(coordinates, srid):
    return (f"ARRAY(SELECT ST_Transform(p, {srid}) FROM unnest({points(coordinates, 4326)}) AS p)")


@pytest.mark.parametrize("srid, lon, lat, tolerance", [
    (4326, -71, 42, 1e-4), (4269, -71, 42, 1e-4), (4807, 2.3, 48.8, 1e-3),  # 4807 is in grads
    (3857, -71, 42, 1e-3), (3857, 18, 69, 1e-3), (3395, 151, -34, 1e-3), (3857, 179.99, 65, 1e-3),
    (2249, -71, 42, 1e-3), (2222, -110, 33, 1e-3), (27700, -1, 52, 1e-3), (5070, -90, 38, 0.011),
    (3035, -21, 64, 0.011), (4087, 10, 60, 0.01), (3413, -40, 89, 0.011), (32618, -50, 10, 0.011),
    (7405, -1, 52, 1e-3), (102696, -90.2, 38.6, 1e-3)])
def test_mnnd_is_in_ground_metres(db, srid, lon, lat, tolerance):
    places = np.random.default_rng(srid).normal((lon, lat), 0.02, (12, 2))
    places[:, 0] = (places[:, 0] + 180) % 360 - 180
    expected = db.value(f"""
        WITH e AS (SELECT p::geography, n
                   FROM unnest({points(places, 4326)}) WITH ORDINALITY u(p, n))
        SELECT avg((SELECT min(ST_Distance(a.p, b.p)) FROM e b WHERE b.n <> a.n)) FROM e a""")
    assert db.value(f"SELECT mnnd({transformed(places, srid)}, 'euclidean')") \
        == pytest.approx(expected, rel=tolerance)


def test_distance_over_the_earth_is_true_at_any_range(db):
    random = np.random.default_rng(0)
    for _ in range(200):
        pair = points(random.uniform((-180, -90), (180, 90), (2, 2)), 4326)
        ours, theirs = db.row(f"""SELECT mnnd(p, 'euclidean'), ST_Distance(p[1]::geography, p[2])
                                  FROM (SELECT {pair}) AS q(p)""")
        assert ours == pytest.approx(theirs, rel=0.005)


@pytest.mark.parametrize("srid", [4326, 3857])
@pytest.mark.parametrize("lon, lat", [(30, 0), (20, 70), (179.999, -17), (-180, 65)])
def test_one_event_gives_a_ring_of_radius_b(db, lon, lat, srid):
    near, far, east_west, north_south = db.row(f"""
        SELECT min(d), max(d), max(abs(sin(bearing))) AS east, max(abs(cos(bearing))) AS north
        FROM ST_PixelAsCentroids(geoprof_surface({transformed([(lon, lat)], srid)}, 2000,
                                                 metric => 'euclidean')),
             ST_Point(%s, %s, 4326) AS event, geography(ST_Transform(geom, 4326)) AS cell,
             ST_Distance(cell, event::geography) AS d, ST_Azimuth(event::geography, cell) AS bearing
        WHERE val > 0.995""", lon, lat)
    # A score of 0.995 is 0.4% from the ring, and a projection within 1% of true is trusted.
    assert 1975 < near < far < 2015 and min(east_west, north_south) > 0.99


def test_a_series_across_the_antimeridian_equals_the_same_one_elsewhere(db):
    offsets = np.random.default_rng(3).normal(0, 0.05, (10, 2)) + (0, -17)
    across = np.column_stack([(offsets[:, 0] + 360) % 360 - 180, offsets[:, 1]])
    here, there = (db.raster(f"geoprof_surface({points(places, 4326)})")
                   for places in (offsets + (20, 0), across))
    np.testing.assert_allclose(there.scores, here.scores, rtol=1e-5)
    assert abs(db.value(f"SELECT ST_X(cmd({points(across, 4326)}))")) == pytest.approx(
        180 - abs(np.median(offsets[:, 0])))


def test_manhattan_is_refused_across_a_continent(db):
    series = points([(10, 35), (12, 48), (15, 66)], 4326)
    assert "euclidean" in db.error(
        f"SELECT geoprof_surface({series}, metric => 'manhattan')").message_hint
    assert db.raster(f"geoprof_surface({series}, metric => 'euclidean')").scores.max() == 1


def test_boston_is_the_same_in_every_system(db, real_data):
    table = read_csv("boston.csv")
    places = np.column_stack([table["lon"], table["lat"]])
    forms = [transformed(places, srid) for srid in (4326, 3857, 26986, 2249)]
    distances = [db.value(f"SELECT mnnd({form}, 'euclidean')")
                 for form in (*forms, f"{forms[0]}::geography[]")]
    assert max(distances) / min(distances) < 1.006


def test_every_known_system_gives_an_answer_or_a_clear_error(db):
    db.execute("""
        CREATE FUNCTION pg_temp.outcome(srid int) RETURNS text LANGUAGE plpgsql AS $$
        BEGIN
            RETURN mnnd(ARRAY[ST_Point(10, 20, srid), ST_Point(10.01, 20, srid)]) > 0;
        EXCEPTION WHEN OTHERS THEN
            RETURN SQLSTATE;
        END $$""")
    outcomes = db.column("SELECT pg_temp.outcome(srid) FROM spatial_ref_sys WHERE srid % 43 = 0")
    assert {"true", "22023"} <= set(outcomes) <= {"true", "22023", "22000"}
    assert outcomes.count("true") > 0.8 * len(outcomes)


def test_a_system_of_the_users_own(own_db):
    query = f"SELECT mnnd({points([(500000, 10), (501000, 10)], 990001)})"
    assert "990001" in own_db.error(query).message_primary
    own_db.execute("""INSERT INTO spatial_ref_sys (srid, proj4text)
                      VALUES (990001, '+proj=utm +zone=31 +datum=WGS84 +units=ft')""")
    assert own_db.value(query) == pytest.approx(304.8)


MARS = "+proj=longlat +a=3396190 +rf=169.894447223612"
DEFINITIONS = [
    ("proj4text", "+proj=latlon +datum=WGS84"), ("proj4text", "+proj=lonlat +ellps=clrk66"),
    ("proj4text", "EPSG:4326"), ("proj4text", "EPSG:4807"), ("proj4text", "EPSG:2285"),
    ("proj4text", "+proj=merc +k_0=0.5 +datum=WGS84"), ("proj4text", "+proj=webmerc +datum=WGS84"),
    ("proj4text", "+proj=utm +zone=10 +datum=WGS84 +units=us-yd"),
    ("proj4text", "+proj=utm +zone=10 +datum=WGS84 +units=km"),
    ("proj4text", "+proj=utm +zone=10 +datum=WGS84 +to_meter=20.1168"),
    ("proj4text", "+proj=longlat +datum=WGS84 +axis=wnu"),
    ("proj4text", "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +lon_0=-120 +datum=WGS84"),
    ("auth_srid", 32610), ("auth_srid", 4269), ("auth_srid", 2285), ("auth_srid", 3857)]
PAIR = """ARRAY(SELECT ST_Transform(ST_Project(start, d, 1)::geometry, {})
                FROM geography(ST_Point(-122, 48, 4326)) AS start,
                     unnest('{{0, 1000}}'::int[]) AS d)"""


@pytest.mark.parametrize("number", range(len(DEFINITIONS)))
def test_whatever_st_transform_can_carry_is_measured(db, number):
    column, definition = DEFINITIONS[number]
    srid = 991000 + number
    db.execute(f"INSERT INTO spatial_ref_sys (srid, auth_name, {column}) VALUES (%s, 'EPSG', %s)",
               srid, definition)
    assert db.value(f"SELECT mnnd({PAIR.format(srid)}, 'euclidean')") == pytest.approx(1000, 1e-3)
    assert db.value(f"""SELECT sum(area) FROM geoprof_zones(geoprof_surface(
        {PAIR.format(srid)}, 300, metric => 'euclidean', cell_size => 50,
        area => ST_Transform(ST_Buffer(ST_Point(-122, 48, 4326)::geography, 3000,
                                       'quad_segs=64')::geometry, {srid})), '{{1}}')""") \
        == pytest.approx(np.pi * 3000**2, 0.01)


def test_a_mercator_is_known_by_what_it_does(db):
    db.execute("INSERT INTO spatial_ref_sys (srid, auth_name, auth_srid) "
               "VALUES (992000, 'EPSG', 3857)")
    across = [(179.5, 40), (-179.5, 60)]
    assert db.value(f"SELECT mnnd({transformed(across, 992000)}, 'euclidean')") == pytest.approx(
        db.value(f"SELECT mnnd({points(across, 4326)}, 'euclidean')"), 0.005)


def test_a_system_that_ogr2ogr_adds_needs_no_base(own_db, tmp_path):
    (tmp_path / "pair.csv").write_text('WKT,n\n"POINT(2 47)",1\n"POINT(2 47.009)",2\n')
    own_db.execute("DELETE FROM spatial_ref_sys WHERE srid IN (9794, 9782, 9777)")
    subprocess.run(["ogr2ogr", f"PG:dbname={own_db.name}", tmp_path / "pair.csv", "-s_srs",
                    "EPSG:4326", "-t_srs", "EPSG:9794", "-lco", "GEOMETRY_NAME=geom"], check=True)
    assert own_db.value("SELECT mnnd(geom, 'euclidean') FROM pair") == pytest.approx(1000, 0.002)


@pytest.mark.parametrize("srid, x", [
    (104905, 10), (993000, 10), (993001, 10), (993002, 10), (993003, 10), (4978, 6378137),
    (54076, 10), (32618, 5e9), (54009, 3e7)])
@pytest.mark.parametrize("call", [
    "mnnd(ARRAY[ST_Point({x}, 20, {srid}), ST_Point({x} + 1, 21, {srid})])",
    "geoprof_simulate(ST_Point({x}, 20, {srid}), 5, 100)",
    "geoprof_peak(ST_AddBand(ST_MakeEmptyRaster(2, 2, {x}, 20, 1, -1, 0, 0, {srid}), '8BUI'))"])
def test_what_cannot_be_measured_is_an_error(db, srid, x, call):
    db.execute("""INSERT INTO spatial_ref_sys (srid, proj4text)
                  VALUES (993000, %s), (993001, 'nonsense'), (993002, NULL),
                         (993003, '+proj=geocent +datum=WGS84') ON CONFLICT DO NOTHING""", MARS)
    error = db.error("SELECT " + call.format(srid=srid, x=x))
    assert error.sqlstate in ("22023", "22000") and f"SRID {srid}" in error.message_primary


def test_a_refusal_by_proj_is_survived_in_a_parallel_worker(own_db):
    """Learning a system probes it far outside its domain."""
    own_db.execute(f"""
        INSERT INTO spatial_ref_sys (srid, proj4text)
        VALUES (990001, '+proj=ortho +lat_0=48 +lon_0=-122 +datum=WGS84');
        CREATE TABLE pairs AS SELECT {PAIR.format(990001)} AS pair;
        SELECT set_config(name, 'on', false) FROM pg_settings
        WHERE name IN ('force_parallel_mode', 'debug_parallel_query')""")
    query = "SELECT mnnd(pair, 'euclidean') FROM pairs"
    assert "Workers Launched: 1" in "".join(own_db.column(f"EXPLAIN ANALYZE {query}"))
    assert own_db.value(query) == pytest.approx(1000, 1e-4)
    assert not own_db.notices


@pytest.mark.parametrize("srid", [5513, 5514, 32633, 994000, 994001, 994002])
def test_no_map_is_drawn_mirrored(db, srid):
    db.execute("""INSERT INTO spatial_ref_sys (srid, proj4text)
                  SELECT 993999 + n, '+proj=utm +zone=33 +datum=WGS84 +axis=' || axes
                  FROM unnest('{wnu,esu,neu}'::text[]) WITH ORDINALITY AS u(axes, n)
                  ON CONFLICT DO NOTHING""")
    events = transformed([(15, 50), (15.06, 50), (15, 50.02)], srid)
    svg = db.value(f"SELECT geoprof_svg(geoprof_surface({events}), {events})")
    marks = np.array(re.findall(r"class='event' cx='(.*?)' cy='(.*?)'", svg), float)[:3]
    corner, north, east = sorted(marks, key=lambda mark: np.hypot(*(marks - mark).T).sum())
    assert (east - corner)[0] > 5 * abs((east - corner)[1])
    assert (corner - north)[1] > 5 * abs((corner - north)[0])
    assert abs(float(re.search(r"class='north'.*?rotate\((.*?)\)", svg, re.S)[1])) < 10
