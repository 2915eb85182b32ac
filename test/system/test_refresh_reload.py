"""A table that is reloaded in one transaction is never seen empty by geoprof_refresh."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from refreshing import make_incidents, refresh, stored
from support import wait_for

LOAD = "INSERT INTO part SELECT * FROM incidents WHERE series <= 2"
TRUNCATE = f"TRUNCATE part; {LOAD}"
PARTITIONS = """
    CREATE TABLE whole (LIKE incidents) PARTITION BY RANGE (series);
    ALTER TABLE whole ATTACH PARTITION rest DEFAULT;
    ALTER TABLE whole ATTACH PARTITION part FOR VALUES FROM (1) TO (3)"""
CHILDREN = """CREATE TABLE whole (LIKE incidents);
              ALTER TABLE part INHERIT whole; ALTER TABLE rest INHERIT whole"""
VIEW = "CREATE VIEW whole AS TABLE part UNION ALL TABLE rest"
FUNCTION = """
    CREATE FUNCTION loaded() RETURNS SETOF incidents LANGUAGE plpgsql STABLE
    AS 'BEGIN RETURN QUERY TABLE part; END';
    CREATE VIEW whole AS SELECT * FROM loaded() UNION ALL TABLE rest"""
STAGE = "INSERT INTO staged SELECT * FROM incidents WHERE series <= 2"

RELOADS = {
    "partition": (PARTITIONS, TRUNCATE),
    "partitioned table": (PARTITIONS, "TRUNCATE whole; INSERT INTO whole TABLE incidents"),
    "partition swapped": (PARTITIONS, f"""{STAGE}; ALTER TABLE whole DETACH PARTITION part;
                          ALTER TABLE whole ATTACH PARTITION staged FOR VALUES FROM (1) TO (3)"""),
    "child": (CHILDREN, TRUNCATE),
    "child rewritten": (CHILDREN, "ALTER TABLE part ADD noise float8 DEFAULT random()"),
    "view": (VIEW, TRUNCATE),
    "function": (FUNCTION, TRUNCATE),
    "made anew": (FUNCTION, f"DROP TABLE part; CREATE TABLE part (LIKE incidents); {LOAD}"),
    "renamed": (FUNCTION,
                f"{STAGE}; ALTER TABLE part RENAME TO old; ALTER TABLE staged RENAME TO part")}


@pytest.fixture
def job(db):
    db.execute("CREATE SCHEMA job; SET search_path = job, public")
    make_incidents(db)
    db.execute(f"""CREATE TABLE part (LIKE incidents); CREATE TABLE staged (LIKE incidents); {LOAD};
                   CREATE TABLE rest (LIKE incidents);
                   INSERT INTO rest SELECT * FROM incidents WHERE series > 2""")
    yield db
    db.execute("ROLLBACK; DROP SCHEMA job CASCADE")


def run_during(db, reload, isolation="read committed", **options):
    """The future of a run that began before the reload was committed."""
    with contextlib.closing(db.another()) as session, ThreadPoolExecutor(1) as pool:
        pid = session.value("SELECT pg_backend_pid()")
        session.execute("SET search_path = job, public; SET default_transaction_isolation = %s",
                        isolation)
        db.execute(f"BEGIN; {reload}")
        run = pool.submit(refresh, session, **options)
        try:
            wait_for(lambda: db.value("SELECT pg_blocking_pids(%s)", pid))
        finally:
            db.execute("COMMIT")
    return run


@pytest.mark.parametrize("setup, reload", RELOADS.values(), ids=RELOADS)
@pytest.mark.parametrize("isolation", ["read committed", "repeatable read", "serializable"])
def test_a_source_that_is_reloaded(job, setup, reload, isolation):
    job.execute(setup)
    refresh(job, source="TABLE whole")
    before = stored(job)
    run = run_during(job, reload, isolation, source="TABLE whole")
    if isolation == "read committed":
        assert run.result() == (0, 4, 0, 0)
    else:
        assert run.exception().pgcode == "40001"
    assert stored(job) == before


@pytest.mark.parametrize("if_empty", ["900", "-1"], ids=["another map", "an error"])
def test_a_table_of_the_model_that_is_reloaded(job, if_empty):
    job.execute(FUNCTION)
    model = f"geoprof_surface($1, coalesce((SELECT 250 * max(series) FROM loaded()), {if_empty}))"
    assert run_during(job, TRUNCATE, model=model).result() == (4, 0, 0, 0)
    refresh(job, target="right", model="geoprof_surface($1, b => 500)")
    maps = "SELECT series, md5(ST_AsBinary(surface)) FROM {} ORDER BY 1"
    assert job.rows(maps.format("profiles")) == job.rows(maps.format('"right"'))


def test_a_reload_of_another_table_or_a_grant_is_no_conflict(job):
    refresh(job)
    with contextlib.closing(job.another()) as other:
        job.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
        other.execute("TRUNCATE job.part; GRANT SELECT ON job.incidents TO PUBLIC")
        assert refresh(job) == (0, 4, 0, 0)


def test_a_reload_in_the_same_transaction(job):
    job.execute(PARTITIONS)
    with contextlib.closing(job.another()) as other:
        job.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {TRUNCATE}")
        other.execute("SELECT txid_current()")
        assert refresh(job, source="TABLE whole", model="geoprof_surface($1)") == (4, 0, 0, 0)
