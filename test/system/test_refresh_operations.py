"""geoprof_refresh as an agency runs it: beside other sessions, with few rights, on a schedule, and
through a crash or a restore."""

import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg2
import pytest

from refreshing import SOURCE, assert_fresh, make_incidents, refresh, stored
from support import Server, manual_block, wait_for

# Waits at the last series for as long as another session holds advisory lock 4.
GATED = "(SELECT geoprof_surface($1) FROM pg_advisory_xact_lock_shared($3))"
MOVE = "UPDATE incidents SET geom = ST_Translate(geom, 100, 0)"


@pytest.fixture
def job(own_db):
    make_incidents(own_db)
    return own_db


@pytest.fixture
def analyst(db):
    db.execute("DROP ROLE IF EXISTS analyst; CREATE ROLE analyst LOGIN")


@contextlib.contextmanager
def waiting_run(db, first="SELECT", **options):
    """Starts a run in a new session, and gives its process ID and future once it waits."""
    with contextlib.closing(db.another()) as session, ThreadPoolExecutor(1) as pool:
        pid = session.value("SELECT pg_backend_pid()")
        session.execute(first)
        future = pool.submit(refresh, session, model=GATED, **options)
        try:
            wait_for(lambda: db.value("SELECT pg_blocking_pids(%s)", pid))
            yield pid, future
        finally:
            with contextlib.suppress(psycopg2.Error):
                db.execute("SELECT pg_advisory_unlock_all()")


def close_gate(db):
    db.execute("SELECT pg_advisory_lock(4)")


def open_gate(db):
    db.execute("SELECT pg_advisory_unlock(4)")


def change_everything(db):
    """Leaves the tables out of date and the gate shut, and returns what the tables hold."""
    refresh(db, model=GATED)
    db.execute(MOVE)
    close_gate(db)
    return stored(db)


def test_readers_see_the_old_state_until_the_new_is_whole(job):
    before = change_everything(job)
    with waiting_run(job) as (_, run):
        assert stored(job) == before
        open_gate(job)
        assert run.result() == (4, 0, 0, 0)
    assert_fresh(job)


@pytest.mark.parametrize("tables_exist", [False, True])
def test_a_second_run_waits_and_then_finds_the_work_done(job, tables_exist):
    (change_everything if tables_exist else close_gate)(job)
    with waiting_run(job) as (_, first), waiting_run(job) as (_, second):
        open_gate(job)
        assert (first.result(), second.result()) == ((4, 0, 0, 0), (0, 4, 0, 0))
    assert_fresh(job)


def test_a_run_with_an_old_snapshot_does_not_overwrite_a_newer_one(job):
    change_everything(job)
    repeatable = "SET default_transaction_isolation = 'repeatable read'"
    with waiting_run(job), waiting_run(job, repeatable) as (_, second):
        open_gate(job)
        assert second.exception().pgcode == "40001"
    assert_fresh(job)


def test_events_that_change_during_a_run_are_caught_by_the_next(job):
    change_everything(job)
    with waiting_run(job):
        job.execute(MOVE + " WHERE series = 4")
    assert refresh(job, model=GATED) == (1, 3, 0, 0)
    assert_fresh(job)


@pytest.mark.parametrize("stop", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_stopped_run_loses_nothing(job, stop):
    before = change_everything(job)
    with waiting_run(job) as (pid, run):
        job.execute(f"SELECT {stop}(%s)", pid)
        assert isinstance(run.exception(), psycopg2.OperationalError)
    assert stored(job) == before
    assert refresh(job, model=GATED) == (4, 0, 0, 0)


@pytest.mark.parametrize("limit, sqlstate", [("statement_timeout", "57014"),
                                             ("lock_timeout", "55P03")])
def test_a_timeout_is_not_taken_for_a_bad_series(job, limit, sqlstate):
    before = change_everything(job)
    with contextlib.closing(job.another(options=f"-c {limit}=300")) as session:
        error = session.error("SELECT geoprof_refresh('profiles', %s, %s)", SOURCE, GATED)
    assert error.sqlstate == sqlstate
    assert stored(job) == before


def test_a_crash_loses_nothing():
    with Server() as server:
        db = server.connect()
        db.execute("CREATE EXTENSION geoprof CASCADE")
        make_incidents(db)
        before = change_everything(db)
        with waiting_run(db) as (pid, run):
            os.kill(pid, signal.SIGKILL)
            assert run.exception()
        log = Path(server.host) / "log"
        wait_for(lambda: log.read_text().count("ready to accept connections") == 2)
        db = server.connect()
        assert stored(db) == before
        assert refresh(db, model=GATED) == (4, 0, 0, 0)


def test_it_has_only_the_callers_rights(analyst, job):
    job.execute("""
        CREATE SCHEMA analyst AUTHORIZATION analyst;
        CREATE TABLE sealed AS TABLE incidents;
        GRANT SELECT ON incidents TO analyst;
        ALTER TABLE incidents ENABLE ROW LEVEL SECURITY;
        CREATE POLICY open_cases ON incidents USING (series <= 2 AND id <> 1)""")
    job.execute(f"REVOKE TEMPORARY ON DATABASE {job.name} FROM PUBLIC")
    with contextlib.closing(job.another(user="analyst")) as session:
        assert refresh(session) == (2, 0, 0, 0)
        assert session.column("SELECT events FROM profiles ORDER BY series") == [7, 8]
        assert_fresh(session)
        assert session.error("SELECT geoprof_refresh('p', 'TABLE sealed')").sqlstate == "42501"
        assert session.error("SELECT geoprof_refresh('public.p', %s)", SOURCE).sqlstate == "42501"
        assert session.error("SELECT geoprof_refresh('profiles', %s, %s)", SOURCE,
                             "(SELECT geoprof_surface(geom) FROM sealed)").sqlstate == "42501"
    assert job.column("SELECT tableowner FROM pg_tables WHERE schemaname = 'analyst'") == [
        "analyst"] * 3
    error = job.error("SELECT geoprof_refresh('analyst.profiles', %s)", SOURCE)
    assert error.sqlstate == "42501" and "analyst" in error.message_primary


def plant_lookalikes(db):
    """Puts objects with the names that the job uses where a careless job would find them."""
    trap = "LANGUAGE plpgsql AS $$BEGIN RAISE 'a planted object ran'; END$$"
    db.execute("CREATE SCHEMA planted")
    for function in [
            "planted.sha256(bytea)", "planted.byteacat(bytea, bytea)", "planted.float8send(float8)",
            "planted.array_agg(gis.geometry)", "planted.array_agg(float8)", "planted.row_number()",
            "planted.string_agg(bytea, bytea)", "planted.string_agg(text, text)",
            "planted.unnest(anyarray)", "planted.st_asewkb(gis.geometry, text)",
            "planted.st_srid(gis.geometry)", "planted.to_jsonb(int)", "planted.count()",
            "planted.jsonb_agg(jsonb)", "planted.convert_to(text, name)",
            "planted.geoprof_peak(gis.raster)", "planted.geoprof_check(gis.geometry[])",
            "planted.geoprof_surface(gis.geometry[], weights float8[])",
            '"Geo Prof".geoprof_surface(gis.geometry[], weights float8[])',
            '"Geo Prof".geoprof_zones(gis.raster, float8[], text)',
            '"Geo Prof".geoprof_peak(anyelement)', '"Geo Prof".geoprof_check(anyarray)']:
        db.execute(f"CREATE FUNCTION {function} RETURNS gis.raster {trap}")
    for kind in ["int", "text", "bytea", "oid"]:
        db.execute(f"CREATE FUNCTION planted.trap({kind}, {kind}) RETURNS bool {trap}")
        for operator in ["=", "<>", "<"]:
            db.execute(f"""CREATE OPERATOR planted.{operator}
                           (leftarg = {kind}, rightarg = {kind}, function = planted.trap)""")
    for name in ["text", "bytea", "int4", "float8", "jsonb", "timestamptz", "geometry", "raster"]:
        db.execute(f"CREATE TYPE planted.{name} AS (); CREATE TYPE pg_temp.{name} AS ()")


def test_names_are_the_callers_and_the_jobs_own_are_not(empty_db):
    db = empty_db
    db.execute("""CREATE SCHEMA gis; CREATE EXTENSION postgis_raster SCHEMA gis CASCADE;
                  CREATE SCHEMA "Geo Prof"; CREATE EXTENSION geoprof SCHEMA "Geo Prof";
                  CREATE SCHEMA work; SET search_path = work, gis""")
    make_incidents(db)
    db.execute("""CREATE FUNCTION mine(events geometry[]) RETURNS raster
                  RETURN "Geo Prof".geoprof_surface(events)""")
    plant_lookalikes(db)
    db.execute("SET search_path = work, planted, pg_catalog")
    call = {"function": '"Geo Prof".geoprof_refresh',
            "source": "SELECT series, geom, 1 AS weight FROM incidents ORDER BY id"}
    assert refresh(db, **call, model="mine($1)") == (4, 0, 0, 0)
    db.execute("ALTER TABLE profiles ADD note int; ALTER TABLE profiles_zones ADD note int")
    assert refresh(db, **call, model='"Geo Prof".geoprof_surface($4)') == (4, 0, 0, 0)
    db.execute("DELETE FROM incidents WHERE series > 3")
    assert refresh(db, **call) == (3, 0, 1, 0)
    assert refresh(db, **call) == (0, 3, 0, 0)
    assert db.value("SHOW search_path") == "work, planted, pg_catalog"


def test_the_tables_survive_a_restore(job, empty_db):
    refresh(job)
    dump = subprocess.run(["pg_dump", "--no-comments", "--no-owner", job.name], check=True,
                          capture_output=True).stdout
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", empty_db.name], input=dump, check=True)
    assert stored(empty_db) == stored(job)
    assert refresh(empty_db) == (0, 4, 0, 0)
    empty_db.execute(MOVE + " WHERE series = 1")
    assert refresh(empty_db) == (1, 3, 0, 0)
    assert_fresh(empty_db)


def test_the_tables_outlive_the_extension(job):
    refresh(job)
    before = stored(job)
    job.execute("DROP EXTENSION geoprof")
    assert stored(job) == before
    job.execute("CREATE EXTENSION geoprof")
    assert refresh(job) == (0, 4, 0, 0)


@contextlib.contextmanager
def after_cron_job(db, prepare, job):
    """Gives a session of the role whose job, from the manual, pg_cron has just run."""
    if not db.value("SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_cron'"):
        pytest.skip("pg_cron is not installed")
    server = Server("shared_preload_libraries = 'pg_cron'", "cron.host = '{host}'")
    with server:
        admin = server.connect()
        admin.execute("""CREATE EXTENSION geoprof CASCADE; CREATE ROLE analyst LOGIN;
                         CREATE SCHEMA analyst AUTHORIZATION analyst""")
        admin.execute(manual_block("refresh", "CREATE EXTENSION pg_cron"))
        session = server.connect(user="analyst")
        prepare(session)
        session.execute(manual_block("refresh", job))
        # Older versions of pg_cron have nothing quicker than once a minute, except this.
        admin.execute("UPDATE cron.job SET schedule = '@reboot'")
    with server:
        session = server.connect(user="analyst")
        outcome = wait_for(lambda: session.column(
            "SELECT status FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')"))
        assert outcome[0] == "succeeded"
        yield session


def test_under_pg_cron(db):
    def prepare(session):
        make_incidents(session)
        session.execute("INSERT INTO incidents VALUES (0, 5, 'LINESTRING(0 0, 1 1)')")

    with after_cron_job(db, prepare, "'refresh-profiles'") as session:
        assert session.column("SELECT series FROM profiles WHERE status = 'failed'") == [5]
        session.execute("DELETE FROM incidents WHERE series = 5")
        assert_fresh(session)


def test_a_pg_cron_job_links_new_incidents_and_profiles_their_series(db):
    def prepare(session):
        """Scattered incidents over a year and 30 km, a spree, and then more of it and another."""
        make_incidents(session, 1, 200)
        session.execute("""
            ALTER TABLE incidents DROP series, ADD occurred date;
            UPDATE incidents SET occurred = date '2025-01-01' + mod(id * 131, 365),
                geom = ST_Affine(geom, 5, 0, 0, 5, -1600000, -18000000);
            CREATE VIEW sprees AS
            SELECT 1000 * spree + n AS id,
                   ST_Point(400000 + 9000 * spree + 90 * cos(n), 4510000 + 25 * n, 32618) AS geom,
                   date '2025-03-01' + 100 * spree + n AS occurred
            FROM generate_series(1, 2) spree, generate_series(1, 8) n;
            INSERT INTO incidents SELECT * FROM sprees WHERE id <= 1006""")
        session.execute(manual_block("refresh", "CREATE VIEW proposed_links"))
        refresh(session, "proposed", "TABLE proposed_links")
        session.execute("TRUNCATE proposed_log;"
                        "INSERT INTO incidents SELECT * FROM sprees WHERE id > 1006")

    with after_cron_job(db, prepare, "'link-and-profile'") as session:
        grown, new = session.rows("""
            SELECT change, events - coalesce(events_before, 0) AS gain, status
            FROM proposed_links JOIN proposed_log USING (series)
            WHERE id IN (1001, 2001) ORDER BY id""")
        assert grown.change == "changed" and grown.gain >= 2 and new.gain >= 8
        assert grown.status == new.status == "ok"
        assert session.rows("SELECT series, events FROM proposed ORDER BY 1") == session.rows(
            "SELECT series, count(*) FROM proposed_links WHERE series > '' GROUP BY 1 ORDER BY 1")


def test_under_plain_cron(job):
    *_, command = manual_block("refresh", "psql -X").split(maxsplit=5)
    subprocess.run(command.replace("-d crime", f"-d {job.name}"), shell=True, check=True)
    assert_fresh(job)
