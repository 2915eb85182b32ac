"""geoprof_zones, red_zone and geoprof_grid, against their definitions and on real data."""

import numpy as np
import pytest
from pytest import approx

from rasters import Sample, load_series, random_sample
from refreshing import make_incidents, refresh
from support import database_in, points

LEVELS = {"minmax": [0.9, 0.5, 0.25, 0], "area": [0.02, 0.1, 0.5, 1], "mass": [0.1, 0.5, 0.75]}


def zones_with_cells(db, sample, arguments):
    """The zones, each with the cells whose centre GEOS finds in its geometry."""
    centers = points(zip(*(axis.ravel() for axis in sample.centers)), sample.srid)
    return db.rows(f"""
        SELECT z.*, ST_IsValidReason(geom) AS validity, ST_Area(geom) AS drawn,
               ST_X(barycenter) AS x, ST_Y(barycenter) AS y, ST_SRID(geom) AS srid,
               ARRAY(SELECT ST_Intersects(geom, c) FROM unnest({centers}) c) AS holds
        FROM geoprof_zones({sample.sql}, {arguments}) z""")


@pytest.mark.parametrize("seed", range(66))
def test_zones_follow_their_rule(db, seed):
    sample = random_sample(seed)
    signed = np.nanmin(sample.scores) < 0
    mass = sample.areas * np.nan_to_num(sample.scores)
    sizes = [float(share * sample.areas.sum()) for share in (0.013, 0.3, 2)]
    for rule, levels in {**LEVELS, "size": sizes}.items():
        if rule == "mass" and signed:
            assert db.error(f"SELECT red_zone({sample.sql}, rule => 'mass')").sqlstate == "22000"
            continue
        nested = seed % 4 == 0
        zones = zones_with_cells(db, sample, f"ARRAY{levels[::-1]}, '{rule}', {nested}")
        assert [(zone.id, zone.level) for zone in zones] == list(enumerate(levels, 1))
        better = np.zeros(sample.scores.shape, bool)
        for zone in zones:
            whole = sample.zone(rule, zone.level)
            cells, better = whole if nested else whole & ~better, whole
            assert zone.holds == cells.ravel().tolist()
            assert (zone.validity, zone.srid) == ("Valid Geometry", sample.srid)
            assert zone.cells == cells.sum()
            assert zone.drawn == approx(zone.cells * sample.width * sample.height)
            assert zone.area == approx(sample.areas[cells].sum(), rel=1e-9)
            assert zone.area_share == approx(zone.area / sample.areas.sum(), rel=1e-9)
            assert zone.score_share == (
                None if signed or not mass.any() else approx(mass[cells].sum() / mass.sum()))
            assert [zone.x, zone.y] == [
                approx(axis[cells].mean(), rel=1e-12) if zone.cells else None
                for axis in sample.centers]
        if nested:
            assert zones[1].geom == db.value(
                f"SELECT red_zone({sample.sql}, {levels[1]}, '{rule}')")


@pytest.mark.parametrize("share", [0.3, 0.5, 0.6, 0.8])
def test_noise_gives_valid_bands_that_tile_the_map(db, share):
    sample = Sample(np.random.default_rng(1).random((60, 70)), 0.1, 0.7, 0.1, 0.3)
    assert db.row(f"""
        SELECT bool_and(ST_IsValid(geom)), ST_NRings(ST_Union(geom)),
               ST_Area(ST_Union(geom)), sum(ST_Area(geom))
        FROM geoprof_zones({sample.sql}, ARRAY[{share}, 1])""") == (
        True, 1, approx(126), approx(126))


def test_names_and_default_levels(db):
    surface = Sample(np.arange(100).reshape(10, 10)).sql

    def zones(arguments):
        return db.rows(f"SELECT name, cells FROM geoprof_zones({surface}, {arguments})")

    assert zones("NULL") == [("best 1%", 1), ("best 5%", 4), ("best 10%", 5), ("best 25%", 15)]
    assert zones("rule => 'MinMax'") == [("red", 5), ("yellow", 5), ("green", 5)]
    assert zones("'{0.8,1}', 'minmax'") == [("above 1", 0), ("above 0.8", 20)]
    assert zones("'{0.07,0,0.07}'") == [("best 0%", 0), ("best 7%", 7)]
    assert zones("'{0.5,1}', 'mass'") == [("50% of score", 30), ("100% of score", 69)]
    assert zones("'{}'") == []
    assert zones("'{7,500000,0}', 'SIZE'") == [
        ("best 0 m²", 0), ("best 7 m²", 7), ("best 0.5 km²", 93)]
    assert [name for name, _ in zones("rule => 'size'")] == [
        "best 0.25 km²", "best 0.5 km²", "best 1 km²", "best 2 km²"]


@pytest.mark.parametrize("srid", [32618, 4326, 2263])
def test_a_size_is_the_same_ground_whatever_is_mapped(db, srid):
    events = f"""ARRAY(SELECT ST_Transform(geom, {srid}) FROM unnest(
        geoprof_simulate(ST_Point(590000, 4500000, 32618), 12, 400, 1)) geom)"""
    city = f"ST_Transform(ST_Expand(ST_Point(590000, 4500000, 32618), 9000), {srid})"
    own, wide = (f"""ST_Transform(red_zone({events}, 5e5, 'size', cell_size => 20, area => {area}),
                                  32618)""" for area in ("NULL", city))
    assert db.row(f"SELECT ST_Area(a) a, ST_Area(b) b, ST_Area(ST_Intersection(a, b)) "
                  f"FROM {own} a, {wide} b") == (
        approx(5e5, rel=0.005), approx(5e5, rel=0.005), approx(5e5, rel=0.05))


def test_the_size_rule_works_in_the_studies_and_the_job(own_db):
    make_incidents(own_db, series=2)
    refresh(own_db, levels=[500000], rule="size")
    assert own_db.rows("SELECT name, area FROM profiles_zones") == [
        ("best 0.5 km²", approx(5e5, rel=0.005))] * 2
    # Every leave-one-out zone has that size, so the cells' shares add up to it.
    shares = own_db.raster("geoprof_stability(array_agg(geom), level => 500000, rule => 'size') "
                           "FROM incidents WHERE series = 1")
    assert shares.scores.sum() * shares.cell_width ** 2 == approx(5e5, rel=0.005)


@pytest.mark.parametrize("level", ["-1", "NaN", "Infinity", "NULL"])
def test_a_size_must_be_an_area(db, level):
    error = db.error(f"SELECT geoprof_zones(NULL, '{{{level}}}', 'size')")
    assert "number of square metres" in error.message_primary


@pytest.mark.parametrize("encoding, name", [("LATIN1", "best 1 km²"), ("WIN1251", "best 1 km2")])
def test_a_size_is_named_in_any_encoding(db, encoding, name):
    with database_in(db, encoding) as other:
        assert other.value(f"SELECT name FROM geoprof_zones({Sample([[1]]).sql}, '{{1e6}}', 'size')"
                           ) == name


@pytest.mark.parametrize("scores", [[1e308, -1e308, 0, 5], [3e-323, 2e-323, 1e-323, 0],
                                    [1, -0.0, 0.0, -5e-324], [1e300, 1e-300, 1e-301, 1e-302]])
def test_extreme_scores(db, scores):
    sample = Sample([scores])
    assert db.column(f"SELECT cells FROM geoprof_zones({sample.sql}, '{{0.25,0.5,1}}', nested => "
                     "true)") == [sample.zone("area", level).sum() for level in (0.25, 0.5, 1)]
    assert db.value(f"SELECT ST_Area(red_zone({sample.sql}))") == 1


@pytest.mark.parametrize("seed", range(0, 66, 5))
def test_grid_rows(db, seed):
    sample = random_sample(seed)
    hit_scores, (xs, ys) = sample.hit_scores, sample.centers
    cells = db.rows(f"""SELECT *, ST_X(ST_Centroid(geom)) x, ST_Y(ST_Centroid(geom)) y,
                        geoprof_hit_score({sample.sql}, geom) AS own FROM geoprof_grid({sample.sql})
                     """)
    assert [cell.id - 1 for cell in cells] == np.flatnonzero(~np.isnan(sample.scores)).tolist()
    for cell in cells:
        at = cell.grid_row - 1, cell.grid_col - 1
        assert (cell.score, cell.hit_score) == (sample.scores[at], cell.own)
        assert [cell.hit_score, cell.x, cell.y] == approx([hit_scores[at], xs[at], ys[at]], 1e-9)
    for top in (0, 0.1, cells[0].hit_score, 0.999):
        best = db.rows(f"SELECT id, hit_score FROM geoprof_grid({sample.sql}, %s::float8)", top)
        assert best == [(cell.id, cell.hit_score) for cell in cells if cell.hit_score <= top]


def test_every_form_gives_the_same(db):
    events = points(np.random.default_rng(2).uniform(0, 0.1, (9, 2)) + (-71, 42), 4326)
    db.execute(f"CREATE TABLE forms AS SELECT unnest({events}) AS geom")
    surface = "geoprof_surface(array_agg(geom), 700, 1, 2)"
    for cast in ("", "::geography"):
        assert db.value(f"""
            SELECT ARRAY[red_zone(geom{cast}) = red_zone(geoprof_surface(array_agg(geom))),
                         red_zone(geom{cast}, 0.8) = red_zone(array_agg(geom), 0.8),
                         red_zone(geom{cast}, 0.8, 700, 1, 2) = red_zone({surface}, 0.8),
                         red_zone(array_agg(geom{cast}), NULL, 'area', 700, 1, 2)
                             = red_zone({surface}, 0.01, 'area')]
            FROM forms""") == [True] * 4
        options = "metric => 'euclidean', cells => 100"
        direct = db.rows(f"SELECT * FROM geoprof_grid({events}{cast and cast + '[]'}, {options})")
        assert direct == db.rows(
            f"SELECT * FROM geoprof_grid(geoprof_surface({events}, {options}))")
    assert db.value("SELECT red_zone(geom) FROM forms WHERE false") is None
    assert db.rows(f"SELECT * FROM geoprof_grid({points([(1, 1)])})") == []


@pytest.mark.parametrize("srid", [4326, 3857])
@pytest.mark.parametrize("longitudes", [(179.96, 179.99, -179.97, -179.995), (179.9, 179.999),
                                        (-179.999, -179.9), (180, -180, 179.9)])
def test_antimeridian(db, longitudes, srid):
    events = points([(x, -16.8 + 0.013 * i) for i, x in enumerate(longitudes)], 4326)
    db.execute(f"""
        DROP TABLE IF EXISTS seam;
        CREATE TABLE seam AS SELECT events, geoprof_surface(events, cells => 2000) AS surface
        FROM (SELECT array_agg(ST_Transform(e, {srid})) AS events FROM unnest({events}) e) q""")
    for zone in db.rows("""
            SELECT ST_IsValid(geom) AS valid, area, ST_Area(degrees::geography) AS drawn,
                   greatest(ST_XMax(geom), -ST_XMin(geom)) AS reach, ST_X(barycenter) AS x
            FROM seam, geoprof_zones(surface, '{0.1,0.5,1}'), ST_Transform(geom, 4326) degrees"""):
        assert zone.valid and zone.area == approx(zone.drawn, rel=1e-4)
        assert max(zone.reach, abs(zone.x)) <= (180 if srid == 4326 else 20037508.3428)
    assert db.column("""
        SELECT ST_DWithin(red_zone(surface, 1, 'area'), e, 1e-7)
               AND (SELECT min(hit_score) FROM geoprof_grid(surface)
                    WHERE ST_DWithin(ST_Transform(geom, 4326)::geography,
                                     ST_Transform(e, 4326)::geography, 0.1)
                   ) <= geoprof_hit_score(surface, e)
               AND (geoprof_evaluate(surface, e)).inside
        FROM seam, unnest(events) e""") == [True] * len(longitudes)


@pytest.mark.parametrize("left, width, columns", [
    (0, 30, 12), (-195, 30, 13), (-180, 35, 11), (17, 35, 11), (180, 10, 5), (-230, 10, 5),
    (-180 - 1e-12, 30, 12), (100, 30, 11), (170, 20, 1)])
def test_grids_round_the_world(db, left, width, columns):
    sample = Sample(np.random.default_rng(3).random((6, columns)), left, 100, width, 33, 4326)
    zones = db.rows(f"""SELECT ST_IsValid(geom) AS valid, ST_Area(geom) AS drawn,
                               ST_MakeEnvelope(-180, -90, 180, 90, 4326) ~ geom AS on_earth
                        FROM geoprof_zones({sample.sql}, '{{0.5,1}}')""")
    assert all(zone.valid and zone.on_earth for zone in zones)
    assert sum(zone.drawn for zone in zones) == approx(180 * min(360, width * columns))


@pytest.mark.parametrize("call, code, words", [
    ("geoprof_zones({}, '{{5}}')", "22023", "element 1 of levels"),
    ("geoprof_zones({}, '{{0.1,NULL}}')", "22023", "element 2 of levels"),
    ("geoprof_zones({}, array_fill(0.1, '{{1001}}'))", "54000", "1001 levels"),
    ("geoprof_zones({}, rule => 'best')", "22023", "rule"),
    ("red_zone({}, 95)", "22023", "level"),
    ("geoprof_grid({}, 'NaN')", "22023", "top"),
    ("red_zone(ST_SetSkew({}, 0.1))", "22023", "north-up"),
    ("red_zone(ST_SetScale({}, 1, 1))", "22023", "north-up"),
    ("red_zone(ST_MakeEmptyRaster({}))", "22023", "no band"),
    ("red_zone(ST_SetUpperLeft({}, 'NaN', 0))", "22000", "impossible corner"),
    ("red_zone(ST_SetSRID(ST_SetUpperLeft({}, 4e5, 4e6), 4326))", "22000", "off the earth")])
def test_errors(db, call, code, words):
    error = db.error("SELECT " + call.format(Sample([[1, 2]]).sql))
    assert error.sqlstate == code and words in error.message_primary


@pytest.mark.parametrize("surface", ["NULL::raster", Sample([[np.nan] * 2]).sql,
                                     "ST_MakeEmptyRaster(0, 0, 0, 0, 1)"], ids=range(3))
def test_no_data_gives_nothing(db, surface):
    assert db.row(f"SELECT red_zone({surface}), geoprof_peak({surface})") == (None, None)
    for reader in ("zones", "grid", "peaks"):
        assert db.rows(f"SELECT geoprof_{reader}({surface})") == []


def test_row_estimates(db):
    surface = Sample(np.ones((20, 30))).sql
    for call, rows in [(f"grid({surface}, 0.1)", 60), ("grid((SELECT NULL::raster))", 40000),
                       ("grid(NULL::geometry[], cells => 900)", 900),
                       (f"zones({surface}, '{{0.1,0.2}}')", 2), (f"peaks({surface}, n => 7)", 7),
                       (f"rank({surface}, {points([(0, 0)] * 3)})", 3)]:
        plan = db.value(f"EXPLAIN (FORMAT json) SELECT * FROM geoprof_{call}")
        assert plan[0]["Plan"]["Plan Rows"] == rows


def overlap(db, one, other):
    return db.value("SELECT ST_Area(ST_Intersection(a, b)) / ST_Area(ST_Union(a, b)) "
                    "FROM (SELECT %s::geometry a, %s::geometry b) q", one, other)


def test_boston_is_the_same_in_every_system(own_db, real_data):
    load_series(own_db, "boston")
    forms = [f"ST_Transform(geom, {srid})" for srid in (4326, 3857, 26986, 2249)]
    zones = [own_db.value(f"""
        SELECT ST_Transform(red_zone(array_agg({form}), 0.05, 'area', metric => 'euclidean'), 26986)
        FROM boston""") for form in [*forms, "geom::geography"]]
    least = min(overlap(own_db, one, other) for one in zones for other in zones)
    print(f"least overlap {least:.3f}")
    assert least >= 0.9


@pytest.mark.parametrize("city", ["boston", "atlanta"])
def test_best_zone_outlasts_a_change_of_cells(own_db, real_data, city):
    load_series(own_db, city)
    usual, *others = (own_db.value(
        f"SELECT red_zone(array_agg(geom), 0.05, 'area', cells => %s) FROM {city}", cells)
        for cells in (40000, 38000, 42000))
    least = min(overlap(own_db, usual, other) for other in others)
    print(f"least overlap {least:.3f}")
    assert least >= 0.85


def test_st_louis_as_published(own_db, real_data):
    load_series(own_db, "st_louis", "x::float8, y::float8", 102696)
    groups = own_db.rows("""
        SELECT ST_IsValid(red_zone(geom)) AND NOT ST_IsEmpty(red_zone(geom)) AS valid,
               count(DISTINCT (x, y)) FILTER (WHERE x::float8 <> 0) AS sites
        FROM st_louis GROUP BY crime_code""")
    assert len(groups) > 100
    assert all(group.valid is (True if group.sites > 1 else None) for group in groups)


def test_red_zone_is_no_probability(own_db, real_data):
    """The figures that the manual gives for it."""
    for table in ("trips_events", "trips_anchors"):
        load_series(own_db, table, "x::float8, y::float8", 0)
    found = own_db.row("""
        SELECT count(*) AS people,
               count(*) FILTER (WHERE ST_Intersects(red.geom, a.geom)) AS in_red,
               count(*) FILTER (WHERE geoprof_hit_score(surface, a.geom) <= 0.1) AS in_best_tenth,
               percentile_cont(0.5) WITHIN GROUP (ORDER BY area_share) AS red_share
        FROM (SELECT series, geoprof_surface(geom) AS surface FROM trips_events GROUP BY series) p
        JOIN trips_anchors a USING (series), geoprof_zones(surface, '{0.95}', 'minmax') red""")
    print(found)
    assert found.people == 68 and found.red_share == approx(0.0002, abs=0.00005)
    assert (found.in_red, found.in_best_tenth) == (2, 55)
