"""What geoprof_refresh computes, stores and refuses."""

import contextlib
import hashlib
import re
import struct

import numpy as np
import pytest

from refreshing import SOURCE, assert_fresh, make_incidents, refresh, stored
from support import rossmo_exact


@pytest.fixture
def job(db):
    """Series 1 to 4, of eight events each, in an otherwise empty schema."""
    db.execute("CREATE SCHEMA job; SET search_path = job, public")
    make_incidents(db)
    yield db
    db.execute("DROP SCHEMA job CASCADE")


def statuses(db):
    return dict(db.rows("SELECT series, status FROM profiles"))


def message(db, series):
    return db.value("SELECT message FROM profiles WHERE series = %s", series)


def test_first_run_stores_every_series(job):
    assert refresh(job) == (4, 0, 0, 0)
    assert job.rows("SELECT DISTINCT events, status, model, format_version FROM profiles") == [
        (8, "ok", "geoprof_surface($1, weights => $2)", 1)]
    assert_fresh(job)


def test_model_gets_events_weights_and_series(job):
    refresh(job, source="SELECT series, geom, id % 3 AS weight FROM incidents",
            model="geoprof_surface($1, b => 300 * $3, weights => $2, scale => 'raw')")
    events = np.array(
        job.rows("SELECT ST_X(geom), ST_Y(geom), id %% 3 FROM incidents WHERE series = %s", 2))
    surface = job.raster("surface FROM profiles WHERE series = 2")
    exact = rossmo_exact(events[:, :2], surface.xs, surface.ys, 600, weights=events[:, 2])
    np.testing.assert_allclose(surface.scores, exact, rtol=1e-5)


@pytest.mark.parametrize("change", [
    "UPDATE incidents SET geom = ST_Translate(geom, 0.001, 0) WHERE id = 9",
    "UPDATE incidents SET geom = NULL WHERE id = 9",
    "UPDATE incidents SET geom = ST_SetSRID(geom, 32617) WHERE series = 2",
    "DELETE FROM incidents WHERE id = 9",
    "INSERT INTO incidents SELECT 100 + n, series, geom FROM incidents, generate_series(1, 2) n "
    "WHERE id = 9",
])
def test_only_the_changed_series_is_written(job, change):
    refresh(job)
    before = stored(job)
    job.execute(change)
    assert refresh(job) == (1, 3, 0, 0)
    assert [row for row in stored(job) if row[0] != 2] == [row for row in before if row[0] != 2]
    assert_fresh(job)


def test_the_fingerprint_is_part_of_the_stored_format(job):
    """If its recipe changed, an upgrade would compute every stored series again."""
    refresh(job, source="SELECT *, id AS weight FROM incidents", levels=[0.5])
    events = sorted(
        struct.pack("<BIIdd", 1, 0x20000001, 32618, x, y) + struct.pack(">d", weight)
        for x, y, weight in job.rows("SELECT ST_X(geom), ST_Y(geom), id FROM incidents")
        if weight <= 8)
    assert bytes(job.value("SELECT fingerprint FROM profiles WHERE series = 1")) == hashlib.sha256(
        b"area,0.5;5;0:" + b"".join(events)).digest()


def test_weights_belong_to_their_events(job):
    source = "SELECT series, geom, CASE id WHEN {} THEN 2 ELSE 1 END AS weight FROM incidents"
    refresh(job, source=source.format(1))
    assert refresh(job, source=source.format(2)) == (1, 3, 0, 0)


def test_row_order_and_the_wording_of_source_are_no_change(job):
    refresh(job)
    job.execute("SET extra_float_digits = -10")
    assert refresh(job, source='SELECT geom AS "Geom", id, series FROM incidents '
                               "ORDER BY random(); -- all of them", rule="AREA") == (0, 4, 0, 0)
    job.execute("RESET extra_float_digits")


def test_a_model_sees_the_order_of_a_sorted_source(job):
    model = "geoprof_surface($1[1:5], weights => $2[1:5])"
    source = "SELECT series, geom, id AS weight FROM incidents ORDER BY id DESC -- newest first"
    refresh(job, source=source, model=model)
    assert job.value("""
        SELECT ST_AsBinary(surface) = (
            SELECT ST_AsBinary(geoprof_surface(array_agg(geom), weights => array_agg(id)))
            FROM incidents WHERE id BETWEEN 4 AND 8) FROM profiles WHERE series = 1""")
    assert refresh(job, source=source, model=model) == (0, 4, 0, 0)
    assert refresh(job, source=source.replace("DESC", ""), model=model) == (4, 0, 0, 0)


@pytest.mark.parametrize("setting", [
    {"model": "geoprof_surface($1, b => 500)"}, {"levels": [0.1]}, {"levels": []},
    {"rule": "minmax"}, {"min_sites": 9}, {"force": True}])
def test_new_settings_compute_everything_again(job, setting):
    refresh(job)
    assert refresh(job, **setting) == (4, 0, 0, 0)
    assert refresh(job, **setting).unchanged == (0 if "force" in setting else 4)


def test_levels_and_rule_make_the_zones(job):
    refresh(job, levels=[0.5, 0.2], rule="mass")
    assert job.column("SELECT name FROM profiles_zones WHERE series = 1 ORDER BY id") == [
        "20% of score", "50% of score"]


def test_nothing_outlives_its_events(job):
    refresh(job)
    job.execute("""UPDATE incidents SET series = NULL WHERE series = 1;
                   DELETE FROM incidents WHERE series = 2 AND id > 12;
                   UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 17""")
    assert refresh(job) == (1, 1, 1, 1)
    assert statuses(job) == {2: "too_few", 3: "failed", 4: "ok"}
    assert job.column("SELECT series FROM profiles WHERE num_nonnulls(surface, peak) > 0") == [4]
    assert job.column("SELECT DISTINCT series FROM profiles_zones") == [4]
    assert message(job, 2).startswith("4 of the 5 sites needed")
    assert "ST_PointOnSurface" in message(job, 3)
    assert refresh(job) == (0, 2, 0, 1)
    job.execute("UPDATE incidents SET geom = ST_Centroid(geom) WHERE id = 17")
    assert refresh(job) == (1, 2, 0, 0)
    assert_fresh(job)
    assert refresh(job, source=SOURCE + " WHERE false", force=True) == (0, 0, 3, 0)
    assert job.value("SELECT count(*) FROM profiles_zones") == 0


def test_min_sites_counts_usable_distinct_places(job):
    job.execute("""
        UPDATE incidents SET geom = (SELECT geom FROM incidents WHERE id = 1) WHERE id <= 5;
        UPDATE incidents SET geom = CASE WHEN id < 12 THEN 'SRID=32618;POINT(0 0)'::geometry END
        WHERE id BETWEEN 9 AND 12;
        INSERT INTO incidents SELECT 100, 5, ST_Collect(geom) FROM incidents WHERE series = 4;
        INSERT INTO incidents VALUES (101, 6, NULL)""")
    refresh(job, source="SELECT *, (id NOT BETWEEN 17 AND 20)::int AS weight FROM incidents")
    assert job.rows("SELECT series, events, status FROM profiles ORDER BY 1") == [
        (1, 8, "too_few"), (2, 4, "too_few"), (3, 4, "too_few"), (4, 8, "ok"), (5, 8, "ok"),
        (6, 0, "too_few")]


@pytest.mark.parametrize("spoil, cure, reason", [
    ("ST_SetSRID(geom, 4326)", "geoprof_clean($1)", "SRID"),
    ("CASE id WHEN 1 THEN geom ELSE ST_Point('NaN', 1, 32618) END", "geoprof_clean($1)", "NaN"),
    ("ST_Buffer(geom, 5)", "ARRAY(SELECT ST_Centroid(unnest($1)))", "ST_PointOnSurface")])
def test_bad_data_does_not_pass_for_a_thin_series_nor_get_round_min_sites(job, spoil, cure, reason):
    source = f"SELECT series, {spoil} AS geom FROM incidents WHERE id <= 4"
    assert refresh(job, source=source) == (0, 0, 0, 1)
    assert reason.lower() in message(job, 1).lower()
    assert refresh(job, source=source, model=f"geoprof_surface({cure})") == (1, 0, 0, 0)
    assert job.rows("SELECT status, surface FROM profiles") == [("too_few", None)]


def test_an_event_of_weight_zero_raises_no_warning(job):
    job.execute("UPDATE incidents SET geom = ST_FlipCoordinates(geom) WHERE id = 1")
    refresh(job, source="SELECT *, (id > 1)::int AS weight FROM incidents")
    assert statuses(job)[1] == "ok" and message(job, 1) is None


@pytest.mark.parametrize("sqlstate", ["08006", "53300"])
def test_a_model_that_loses_a_connection_loses_no_profile(job, sqlstate):
    job.execute(f"""CREATE FUNCTION remote_prior() RETURNS raster LANGUAGE plpgsql
                    AS $$BEGIN RAISE SQLSTATE '{sqlstate}'; END$$""")
    refresh(job)
    before = stored(job)
    assert job.error("SELECT geoprof_refresh('profiles', %s, %s)", SOURCE,
                     "geoprof_weight(geoprof_surface($1), remote_prior())").sqlstate == sqlstate
    assert stored(job) == before


def test_one_site_is_too_few_unless_the_model_can_use_it(job):
    source = SOURCE + " WHERE id = 1"
    refresh(job, source=source, min_sites=1)
    assert statuses(job) == {1: "too_few"}
    refresh(job, source=source, min_sites=1, model="geoprof_surface($1, b => 500)")
    assert statuses(job) == {1: "ok"}


def test_warnings_are_kept_and_a_model_may_clean_the_events(job):
    job.execute("""UPDATE incidents SET geom = ST_Transform(geom, 4326);
                   UPDATE incidents SET geom = 'SRID=4326;POINT(0 0)' WHERE id = 1;
                   UPDATE incidents SET geom = 'SRID=4326;POINT(40 -120)' WHERE id = 9""")
    assert refresh(job, model="geoprof_surface($1)") == (3, 0, 0, 1)
    assert "geocode" in message(job, 1)
    assert refresh(job, model="geoprof_surface(geoprof_clean($1))") == (4, 0, 0, 0)
    assert message(job, 2)


@pytest.mark.parametrize("otherwise, reason", [
    ("geoprof_surface($1, b => 1 / ($3 - 2))", "division by zero"),
    ("NULL", "model gave NULL"),
    ("ST_AddBand(ST_MakeEmptyRaster(2, 2, 0, 0, 1), '32BF'::text, -1, -1)", "no data"),
    ("ST_SetSkew(geoprof_surface($1), 0.5)", "north"),
])
def test_a_bad_series_does_not_stop_the_others(job, otherwise, reason):
    model = f"CASE WHEN $3 <> 2 THEN geoprof_surface($1) ELSE {otherwise} END"
    assert refresh(job, model=model) == (3, 0, 0, 1)
    assert reason in message(job, 2)


def test_geography_gives_longitude_and_latitude(job):
    refresh(job, source="SELECT series, ST_Transform(geom, 4326)::geography geom FROM incidents")
    assert job.column("SELECT DISTINCT ST_SRID(geom) FROM profiles_zones") == [4326]


@pytest.mark.parametrize("key", [
    "series::bigint", "'case ' || series || ''''", "series::varchar(3)", "series::char(3)",
    "series::text COLLATE \"C\"", "md5(series::text)::uuid", "date '2025-01-01' + series",
    "series / 3.0", "ARRAY[series, NULL]", "ROW(series, NULL)::pair", "chr(96 + series)::letter",
    "chr(96 + series)::known_letter", "chr(64 + series + 32 * (id % 2))::hidden.citext"])
def test_series_of_any_type_that_sorts(job, key):
    job.execute("""CREATE TYPE pair AS (a int, b int);
                   CREATE TYPE letter AS ENUM ('a', 'b', 'c', 'd');
                   CREATE DOMAIN known_letter AS letter NOT NULL;
                   CREATE SCHEMA IF NOT EXISTS hidden;
                   CREATE EXTENSION IF NOT EXISTS citext SCHEMA hidden""")
    source = f"SELECT {key} AS series, geom FROM incidents"
    assert refresh(job, source=source) == (4, 0, 0, 0)
    job.execute("DELETE FROM incidents WHERE series = 1 OR id = 9")
    assert refresh(job, source=source) == (1, 2, 1, 0)
    assert job.value("SELECT count(*) FROM profiles_zones") == 12


@pytest.mark.parametrize("target, name", [
    ("Profiles", "profiles"), ('"Open Cases"', "Open Cases"), ("job.select", "select"),
    ('"a""b\'; DROP TABLE incidents; --%s$1"', "a\"b'; DROP TABLE incidents; --%s$1"),
    ('"job"."a.b"', "a.b"), ("é" * 28 + "x", "é" * 28 + "x")])
def test_odd_names_work(job, target, name):
    assert refresh(job, target=target) == (4, 0, 0, 0)
    assert refresh(job, target=target) == (0, 4, 0, 0)
    assert set(job.column("SELECT tablename FROM pg_tables WHERE schemaname = 'job'")) == {
        "incidents", name, name + "_zones", name + "_log"}


def test_temporary_target(job):
    assert refresh(job, target="pg_temp.scratch") == (4, 0, 0, 0)
    assert refresh(job, target="scratch") == (0, 4, 0, 0)


@pytest.mark.parametrize("arguments, sqlstate, words", [
    ({"target": None}, "22023", "target must not be NULL"),
    *(({"target": name}, "22023", "not a table name")
      for name in ["", "Open Cases", '"open', '""', "a.b.c", "a."]),
    *(({"target": "x" * length}, "22023", "57 bytes") for length in [58, 63, 200]),
    ({"target": "nowhere.profiles"}, "3F000", "nowhere"),
    ({"source": None}, "22023", "source must not be NULL"),
    *(({"source": query}, "22023", "one SELECT") for query in [
        "", "DELETE FROM incidents RETURNING series, geom", SOURCE + "; DROP TABLE incidents",
        "SELECT series, geom INTO copy FROM incidents"]),
    ({"source": "incidents"}, "42601", "syntax"),
    ({"source": SOURCE + " WHERE $1 IS NULL"}, "42P02", "$1"),
    ({"source": "SELECT geom FROM incidents"}, "22023", 'no column named "series"'),
    ({"source": "SELECT series FROM incidents"}, "22023", 'no column named "geom"'),
    ({"source": "SELECT *, geom FROM incidents"}, "22023", "two columns"),
    ({"source": "SELECT series, id AS geom FROM incidents"}, "22023", "not geometry"),
    ({"source": "SELECT *, 'a' AS weight FROM incidents"}, "22023", "not a number"),
    ({"source": "SELECT to_json(id) series, geom FROM incidents"}, "22023", "json"),
    ({"source": "SELECT (id, id) series, geom FROM incidents"}, "22023", "record"),
    ({"model": "mnnd($1)"}, "22023", "not a raster"),
    ({"model": ' {"kind": "bayes"}'}, "22023", "not JSON"),
    ({"model": "geoprof_surface($1)); DROP TABLE incidents; SELECT (1"}, "22023", "one expression"),
    ({"model": "misspelt($1)"}, "42883", "misspelt"),
    ({"rule": "best"}, "22023", "rule"),
    ({"levels": [5.0]}, "22023", "level"),
    ({"min_sites": -1}, "22023", "min_sites"),
])
def test_a_bad_call_is_an_error_and_makes_nothing(job, arguments, sqlstate, words):
    with pytest.raises(job.connection.Error) as raised:
        refresh(job, **arguments)
    assert raised.value.pgcode == sqlstate and words in raised.value.diag.message_primary
    assert job.column("SELECT tablename FROM pg_tables WHERE schemaname = 'job'") == ["incidents"]


@pytest.mark.parametrize("setup, words", [
    ("CREATE TABLE mine (series int)", "job.mine exists"),
    ("CREATE TABLE mine_zones (series int)", "job.mine_zones exists"),
    ("CREATE VIEW mine AS TABLE profiles", "job.mine exists"),
    ("CREATE TABLE mine (LIKE profiles INCLUDING ALL);"
     "CREATE TABLE mine_zones (LIKE profiles_zones INCLUDING ALL)", "job.mine_zones exists"),
    ("CREATE TABLE mine_log (series int)", "job.mine_log exists"),
    ("CREATE TABLE mine_log (LIKE profiles_log INCLUDING ALL)", "job.mine_log exists"),
    ("ALTER TABLE profiles RENAME TO mine", "job.mine_zones is missing"),
    ("SELECT geoprof_refresh('mine', 'SELECT series::text, geom FROM incidents')", "but text in"),
    ("SELECT geoprof_refresh('mine', 'TABLE incidents'); ALTER TABLE mine RENAME TO old;"
     "ALTER TABLE profiles RENAME TO mine", "job.mine_zones"),
])
def test_other_tables_are_refused(job, setup, words):
    refresh(job)
    job.execute(setup)
    error = job.error("SELECT geoprof_refresh('mine', %s)", SOURCE)
    assert error.sqlstate == "22023" and words in error.message_primary


def test_what_users_add_survives(job):
    refresh(job)
    job.execute("""
        ALTER TABLE profiles ADD note text;
        UPDATE profiles SET note = 'seen';
        COMMENT ON TABLE profiles IS 'mine';
        GRANT SELECT ON profiles_zones TO PUBLIC;
        CREATE VIEW best AS SELECT * FROM profiles_zones WHERE id = 1;
        DELETE FROM profiles WHERE series = 4""")
    assert refresh(job, force=True) == (4, 0, 0, 0)
    assert job.column("SELECT note FROM profiles ORDER BY series") == ["seen"] * 3 + [None]
    assert job.value("SELECT has_table_privilege('public', 'profiles_zones', 'SELECT')")
    assert job.value("SELECT count(*) FROM best") == 4


def declared_srids(db):
    return db.column("""SELECT srid FROM geometry_columns
                        WHERE f_table_name ^@ 'profiles' AND f_geometry_column <> 'barycenter'""")


def test_the_declared_srid_follows_the_series(job):
    refresh(job, source=SOURCE + " WHERE false")
    job.execute("CREATE VIEW everything AS SELECT peak, geom FROM profiles, profiles_zones")
    refresh(job)
    assert declared_srids(job) == [32618, 32618]
    job.execute("UPDATE incidents SET geom = ST_Transform(geom, 4326) WHERE series = 2")
    assert refresh(job) == (1, 3, 0, 0)
    assert declared_srids(job) == [0, 0]
    refresh(job, model="geoprof_surface(ARRAY(SELECT ST_Transform(g, 3857) FROM unnest($1) g))")
    assert declared_srids(job) == [3857, 3857]


def test_declaring_the_srid_never_waits(job):
    refresh(job, source=SOURCE + " WHERE false")
    with contextlib.closing(job.another()) as reader:
        reader.execute("BEGIN; TABLE job.profiles_zones")
        job.execute("SELECT geoprof_refresh('profiles', %s), (SELECT count(*) FROM profiles)",
                    SOURCE)
        assert declared_srids(job) == [0, 0]
        reader.execute("COMMIT")
    refresh(job)
    assert declared_srids(job) == [32618, 32618]


def test_a_run_that_would_remove_every_series_needs_force(job):
    refresh(job)
    before = stored(job)
    for source in SOURCE + " WHERE false", "SELECT series + 10 AS series, geom FROM incidents":
        error = job.error("SELECT geoprof_refresh('profiles', %s)", source)
        assert "every series" in error.message_primary and "force" in error.message_hint
        assert stored(job) == before
    assert refresh(job, source=SOURCE + " WHERE series = 1") == (0, 1, 3, 0)
    assert refresh(job, source=SOURCE + " WHERE false") == (0, 0, 1, 0)


@pytest.mark.parametrize("model, sqlstate", [
    ("geoprof_surface($1, b => -1)", "22023"),
    ("geoprof_surface($1, metric => 'taxi')", "22023"),
    ("geoprof_surface($1, cells => 2000000000)", "54000"),
    ("geoprof_surface($1, area => ST_MakeEnvelope(0, 0, 9, 9, 4326))", "22023"),
    ("geoprof_surface($1, b => 1 / ($3 - $3))", "22012"),
    ("geoprof_network_surface($1, 'TABLE misspelt')", "42P01"),
    ("NULL::raster", "22000")])
def test_a_model_that_fails_every_series_needs_force(job, model, sqlstate):
    job.execute("""INSERT INTO incidents SELECT 100 + id, 5, geom FROM incidents WHERE id < 3;
                   UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 1""")
    refresh(job)
    before = stored(job)
    error = job.error("SELECT geoprof_refresh('profiles', %s, %s)", SOURCE, model)
    assert error.sqlstate == sqlstate and "force" in error.message_hint
    assert stored(job) == before
    assert refresh(job, model=model, force=True).failed >= 3


@pytest.mark.parametrize("model", [None, "geoprof_surface($1, b => 500)"])
def test_series_that_all_fail_for_their_own_data_are_stored(job, model):
    job.execute("UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE mod(id, 8) = 0")
    assert refresh(job, model=model) == (0, 0, 0, 4)


def test_the_only_changed_series_may_fail(job):
    model = "geoprof_surface($1, b => 500 * (9 - cardinality($1)))"
    refresh(job, model=model)
    job.execute("INSERT INTO incidents SELECT 100, 1, geom FROM incidents WHERE id = 9")
    assert refresh(job, model=model) == (0, 3, 0, 1)


@pytest.mark.parametrize("srid, mistyped", [
    (32618, "ST_FlipCoordinates(geom)"), (32618, "ST_Scale(geom, 1, 10)"),
    (32618, "ST_Point('NaN', 1, 32618)"), (4326, "ST_FlipCoordinates(geom)"),
    (4326, "ST_Scale(geom, -1, 1)"), (4326, "ST_Scale(geom, 1, 10)")])
def test_a_mistyped_coordinate_is_set_aside_and_named(job, srid, mistyped):
    job.execute(f"""UPDATE incidents SET geom = ST_Transform(geom, {srid});
                    UPDATE incidents SET geom = {mistyped} WHERE id = 11""")
    assert refresh(job, source="SELECT series, geom, 'K-' || id AS id FROM incidents") == (
        4, 0, 0, 0)
    assert job.row("SELECT status, events FROM profiles WHERE series = 2") == ("ok", 7)
    assert message(job, 2).startswith("Set aside 1") and "(id K-11)" in message(job, 2)
    job.execute("DELETE FROM incidents WHERE id = 11")
    assert_fresh(job)


@pytest.mark.parametrize("model", [
    None, "geoprof_surface($1)", "geoprof_surface($4)", "geoprof_surface($1[2:])",
    "geoprof_bayes(events => geoprof_clean($1))", "geoprof_surface($1[2:] || $1[1])"])
def test_a_failure_names_the_incident_and_no_other(job, model):
    job.execute("UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 12")
    refresh(job, source="SELECT * FROM incidents ORDER BY id", model=model)
    assert re.findall(r"\(id (\d+)\)", message(job, 2)) == ["12"]


def test_a_models_warnings_reach_the_message_wherever_else_they_go(job):
    job.execute("""
        CREATE FUNCTION doubtful(series int) RETURNS float8 LANGUAGE plpgsql AS $$BEGIN
            RAISE NOTICE 'chatter';
            FOR i IN 1..2 LOOP
                IF series = 2 THEN RAISE WARNING 'b is a guess' USING HINT = 'Ask.'; END IF;
            END LOOP;
            RETURN 500;
        END$$;
        SET client_min_messages = error; SET log_min_messages = error""")
    refresh(job, model="geoprof_surface($1, b => doubtful($3), "
                       "cell_size => CASE $3 WHEN 3 THEN 1500 END)")
    assert job.value("SHOW client_min_messages") == "error"
    job.execute("RESET client_min_messages; RESET log_min_messages")
    assert message(job, 2) == "b is a guess. Ask."
    assert "too coarse" in message(job, 3) and message(job, 4) is None


DATED = """SELECT series, geom, 'K-' || id AS "ID", date '2025-01-01' + id AS occurred,
                  timestamptz '2025-03-01 12:00' AS until, mod(id, 2) + 1 AS weight,
                  jsonb_build_object('entry', id) AS traits FROM incidents"""


def test_a_model_gets_whole_events(job):
    model = f"""(SELECT geoprof_surface($4) WHERE $4 = ARRAY(
        SELECT geoprof_event(geom, "ID", occurred, until, weight, traits) FROM ({DATED}) s
        WHERE series = $3 ORDER BY occurred DESC))"""
    assert refresh(job, source=DATED + " ORDER BY id DESC", model=model) == (4, 0, 0, 0)


@pytest.mark.parametrize("old, new", [
    ("'K-'", "'L-'"), ("01-01", "01-02"), ("12:00", "12:01"), ("'entry'", "'exit'")])
@pytest.mark.parametrize("model, computed", [
    (None, 0), ("geoprof_surface($1) -- not $4", 0), ("(SELECT geoprof_surface($4))", 4)])
def test_particulars_count_only_if_the_model_reads_them(job, old, new, model, computed):
    refresh(job, source=DATED, model=model)
    job.execute("SET datestyle = 'German'")
    assert refresh(job, source=DATED + " ORDER BY 1" * (model is None), model=model).computed == 0
    job.execute("RESET datestyle")
    assert refresh(job, source=DATED.replace(old, new), model=model).computed == computed


def test_unsuitable_or_doubled_particulars_are_ignored(job):
    odd = "SELECT series, geom, (1, 2) AS id, 'soon' AS occurred, 7 AS until, 'x' AS traits"
    assert refresh(job, source=odd + " FROM incidents", model="""(
        SELECT geoprof_surface($4) FROM unnest($4) e
        HAVING sum(num_nonnulls(id, occurred, until, traits)) = 0)""") == (4, 0, 0, 0)
    assert refresh(job, source="SELECT *, id, 1 AS until, 2 AS until FROM incidents").computed == 4


def test_zones_of_a_size(job):
    refresh(job, rule="size", levels=[5e5])
    assert job.column("SELECT DISTINCT name FROM profiles_zones") == ["best 0.5 km²"]
    assert job.column("SELECT area FROM profiles_zones") == pytest.approx([5e5] * 4, rel=0.01)
    assert refresh(job, rule="size") == (4, 0, 0, 0)


def test_a_run_takes_one_transaction_id(job):
    refresh(job)
    assert job.value("""SELECT count(DISTINCT xmin::text)
                        FROM (SELECT xmin FROM profiles UNION ALL
                              SELECT xmin FROM profiles_zones) r""") == 1
