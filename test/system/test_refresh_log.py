"""What geoprof_refresh writes in its log, and how 0.1.0's tables get one."""

import subprocess

import pytest

from refreshing import SOURCE, make_incidents, refresh, stored
from support import ROOT


@pytest.fixture
def job(db):
    """Series 1 to 4, of eight events each, refreshed once, with an empty log."""
    db.execute("CREATE SCHEMA job; SET search_path = job, public")
    make_incidents(db)
    refresh(db)
    assert news(db, "series, change, events_before, events, peak_shift, overlap, kept") == [
        (series, "added", None, 8, None, None, None) for series in range(1, 5)]
    yield db
    db.execute("DROP SCHEMA job CASCADE")


def news(db, columns="series, change"):
    """Empties the log, and returns what it held."""
    return db.rows(f"WITH gone AS (DELETE FROM profiles_log RETURNING *) "
                   f"SELECT {columns} FROM gone ORDER BY run_at, series")


def test_the_log_says_what_changed(job):
    job.execute("""
        INSERT INTO incidents SELECT 100 + id, 1, geom FROM incidents WHERE id IN (9, 10);
        INSERT INTO incidents SELECT 200 + id, 5, geom FROM incidents WHERE id < 3;
        UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 9;
        DELETE FROM incidents WHERE series = 3""")
    refresh(job)
    assert job.value("""SELECT bool_and(l.run_at = p.computed_at AND
                                        l.message IS NOT DISTINCT FROM p.message)
                        FROM profiles_log l JOIN profiles p USING (series)""")
    assert news(job, "series, change, events_before, events, status, overlap IS NOT NULL") == [
        (1, "changed", 8, 10, "ok", True), (2, "failed", 8, 8, "failed", False),
        (3, "removed", 8, None, None, False), (5, "added", None, 2, "too_few", False)]


def test_a_run_that_changes_nothing_adds_nothing(job):
    job.execute("UPDATE incidents SET geom = NULL WHERE id = 1")
    refresh(job)
    assert news(job) == [(1, "changed")]
    refresh(job)
    refresh(job, force=True, source=SOURCE + " ORDER BY id")
    assert news(job) == []


def test_a_series_that_keeps_failing_is_logged_once(job):
    job.execute("UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 9")
    refresh(job)
    refresh(job, force=True)
    job.execute("DELETE FROM incidents WHERE id = 10")
    refresh(job)
    job.execute("DELETE FROM incidents WHERE id = 9")
    refresh(job)
    assert news(job) == [(2, "failed"), (2, "changed")]


@pytest.mark.parametrize("srid", [32618, 4326])
def test_shift_and_overlap_agree_with_postgis(job, srid):
    source = f"SELECT series, ST_Transform(geom, {srid}) AS geom FROM incidents"
    refresh(job, source=source, levels=[0.05])
    job.execute("""
        CREATE TABLE old AS
        SELECT series, peak, geom FROM profiles JOIN profiles_zones USING (series);
        TRUNCATE profiles_log;
        DELETE FROM incidents WHERE id IN (1, 2, 9);
        UPDATE incidents SET geom = ST_Translate(geom, 300, 400) WHERE series = 3;
        UPDATE incidents SET geom = ST_Translate(geom, 30000, 0) WHERE series = 4""")
    refresh(job, source=source, levels=[0.05])
    rows = job.rows("""
        SELECT peak_shift, overlap,
               ST_Distance(ST_Transform(o.peak, 32618), ST_Transform(p.peak, 32618)) AS apart,
               ST_Area(ST_Intersection(o.geom, z.geom)) / ST_Area(ST_Union(o.geom, z.geom)) AS share
        FROM profiles_log JOIN old o USING (series) JOIN profiles p USING (series)
        JOIN profiles_zones z USING (series) ORDER BY series""")
    assert [row.peak_shift for row in rows] == pytest.approx([row.apart for row in rows], rel=1e-3)
    assert [row.overlap for row in rows] == pytest.approx([row.share for row in rows], abs=1e-6)
    assert 0 < rows[1].overlap < 1 and rows[3].overlap == 0


def test_a_large_area_does_not_make_a_moved_series_look_steady(job):
    model = ("geoprof_surface($1, cell_size => 200, "
             "area => ST_MakeEnvelope(350000, 4450000, 450000, 4550000, 32618))")
    refresh(job, source=SOURCE + " WHERE series = 1", model=model)
    news(job)
    refresh(job, model=model,
            source="SELECT series, ST_Translate(geom, 1500, 0) geom FROM incidents WHERE id <= 8")
    assert job.value("SELECT overlap FROM profiles_log") < 0.2


def test_a_spoilt_surface_or_another_srid_has_no_overlap(job):
    job.execute("""UPDATE profiles SET surface = ST_SetSkew(surface, 1) WHERE series = 1;
                   UPDATE incidents SET geom = ST_Transform(geom, 4326) WHERE series = 2""")
    assert refresh(job, force=True) == (4, 0, 0, 0)
    assert news(job, "series, peak_shift, overlap") == [(1, None, None), (2, None, None)]


def test_what_users_typed_is_kept(job):
    job.execute("""
        ALTER TABLE profiles ADD "Officer's note" text, ADD zones int, ADD extra jsonb, ADD x int,
            ADD cordon geometry, ADD twice int GENERATED ALWAYS AS (2 * events) STORED;
        ALTER TABLE profiles DROP x;
        ALTER TABLE profiles_zones ADD visited date;
        UPDATE profiles SET "Officer's note" = 'it''s "him"', zones = 3, extra = '{"a": null}',
            cordon = 'CIRCULARSTRING(0 0, 1 1, 2 0)' WHERE series <= 2;
        UPDATE profiles_zones SET visited = date '2025-06-01' + id WHERE series <> 4 AND id <= 2;
        DELETE FROM incidents WHERE series IN (1, 4) OR id = 9;
        UPDATE incidents SET geom = ST_Buffer(geom, 5) WHERE id = 17""")
    curve = job.value("SELECT cordon::text FROM profiles WHERE series = 1")
    refresh(job)
    zones = {"zones": [{"id": 1, "name": "best 1%", "visited": "2025-06-02"},
                       {"id": 2, "name": "best 5%", "visited": "2025-06-03"}]}
    assert news(job, "change, kept") == [
        ("removed", {"Officer's note": "it's \"him\"", "target.zones": 3, "extra": {"a": None},
                     "cordon": curve, **zones}),
        ("changed", zones), ("failed", zones), ("removed", None)]
    assert job.value("SELECT zones FROM profiles WHERE series = 2") == 3


def test_a_forced_run_keeps_notes_on_zones(job):
    job.execute("""ALTER TABLE profiles_zones ADD note text;
                   UPDATE profiles_zones SET note = 'seen' WHERE (series, id) = (2, 1)""")
    refresh(job, force=True)
    assert news(job, "series, peak_shift, overlap, kept #>> '{zones, 0, note}'") == [
        (2, 0, 1, "seen")]


def test_the_log_outlives_the_other_tables(job):
    job.execute("DROP TABLE profiles, profiles_zones")
    refresh(job)
    job.execute("DROP TABLE profiles, profiles_zones")
    refresh(job, source="SELECT 'case ' || series AS series, geom FROM incidents")
    assert job.value("SELECT count(*) FROM profiles_log1") == 4
    assert news(job)[0] == ("case 1", "added")


@pytest.fixture
def released(empty_db):
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", empty_db.name,
                    "-f", ROOT / "test/releases/0.1.0/dump.sql"], check=True, capture_output=True)
    return empty_db


def test_tables_of_the_first_release_gain_a_log_and_lose_nothing(released):
    role = released.name
    released.execute(f"""
        CREATE ROLE {role}; CREATE ROLE {role}_job IN ROLE {role};
        GRANT CREATE ON SCHEMA public TO {role}; GRANT SELECT ON incidents, job TO {role};
        ALTER TABLE profiles OWNER TO {role}; ALTER TABLE profiles_zones OWNER TO {role};
        GRANT SELECT ON profiles, profiles_zones TO PUBLIC;
        ALTER TABLE profiles ADD note text; UPDATE profiles SET note = 'case ' || series;
        ALTER TABLE profiles_zones ADD searched bool; UPDATE profiles_zones SET searched = id = 1;
        CREATE VIEW morning AS
        SELECT p.*, z.geom FROM profiles p JOIN profiles_zones z USING (series);
        SET ROLE {role}_job""")
    tables = """SELECT oid, relfilenode, relacl::text FROM pg_class
                WHERE relname IN ('profiles', 'profiles_zones', 'morning') ORDER BY 1"""
    before = stored(released), released.rows(tables)
    assert released.row("TABLE job") == (0, 3, 0, 0)
    assert (stored(released), released.rows(tables)) == before
    assert news(released) == []
    assert role == released.value(
        "SELECT tableowner FROM pg_tables WHERE tablename = 'profiles_log'")

    released.execute("RESET ROLE; DELETE FROM incidents WHERE series = 6 OR id = 83; "
                     f"SET ROLE {role}")
    assert released.row("TABLE job") == (1, 1, 1, 0)
    assert news(released, "series, change, events_before, kept ->> 'note' AS note, "
                "kept #> '{zones, 0, searched}' AS searched, overlap > 0") == [
        (6, "removed", 7, "case 6", True, None), (7, "changed", 16, None, True, True)]
    released.execute("RESET ROLE")
    assert released.column("SELECT note FROM morning") == ["case 7"] * 2
    released.execute(f"DROP OWNED BY {role} CASCADE; DROP ROLE {role}_job, {role}")


def test_a_users_own_table_of_the_logs_name_is_never_touched(released):
    released.execute("CREATE TABLE profiles_log AS SELECT 'mine' AS entry")
    assert "profiles_log exists" in released.error("TABLE job").message_primary
    assert released.column("TABLE profiles_log") == ["mine"]
