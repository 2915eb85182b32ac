"""The recipes of docs/scale.md: a parallel plan, and two real shards."""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from refreshing import make_incidents, sharded_incidents
from support import manual_block, wait_for


@pytest.fixture(scope="module")
def series(db):
    make_incidents(db, series=400, events=26)
    db.execute(manual_block("scale", "CREATE UNLOGGED TABLE series_events"))
    return db


def test_workers_compute_the_profiles_and_agree_with_one_process(series):
    statement = manual_block("scale", "CREATE TABLE peaks")
    gather = series.value(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {statement}")[0]["Plan"]
    (scan,) = gather["Plans"]
    assert gather["Node Type"] == "Gather" and scan["Parallel Aware"]
    assert "geoprof_surface" in scan["Output"][1]
    assert sum(worker["Actual Rows"] for worker in scan["Workers"]) > 0
    assert series.rows("SELECT * FROM peaks ORDER BY 1") == series.rows(
        "SELECT series, geoprof_peak(geoprof_surface(geom)) FROM incidents GROUP BY 1 ORDER BY 1")


def most_threads(db, workers):
    """The most threads seen in each process of a query for large profiles."""
    most = {}
    with contextlib.closing(db.another()) as session, ThreadPoolExecutor(1) as pool:
        leader = session.value("SELECT pg_backend_pid()")
        session.execute("SET max_parallel_workers_per_gather = %s", workers)
        session.execute("SET parallel_setup_cost = 0")
        query = pool.submit(session.execute, """
            SELECT ST_Width(geoprof_surface(events, metric => 'euclidean', cells => 8000000))
            FROM series_events WHERE series % 20 = 0""")
        while not query.done():
            for pid in db.column("SELECT pid FROM pg_stat_activity WHERE %s IN (pid, leader_pid)",
                                 leader):
                with contextlib.suppress(OSError):
                    most[pid] = max(most.get(pid, 0), len(os.listdir(f"/proc/{pid}/task")))
        query.result()
    return list(most.values())


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_parallel_plan_starts_no_threads(series):
    assert most_threads(series, workers=0)[0] > 1
    assert most_threads(series, workers=1) == [1, 1]


@pytest.fixture(scope="module")
def cluster(series):
    with sharded_incidents(series) as (coordinator, shards):
        yield coordinator, shards


def test_shards_give_one_servers_results(series, cluster):
    coordinator, shards = cluster
    series.execute(manual_block("scale", "CREATE VIEW profiles").split(";")[-2])
    everything = "SELECT * FROM profiles ORDER BY series"
    assert coordinator.rows(everything) == series.rows(everything)
    assert "geoprof" not in coordinator.column("SELECT extname FROM pg_extension")
    first, second = (set(shard.column("SELECT series FROM incidents")) for shard in shards)
    assert first.isdisjoint(second) and min(len(first), len(second)) > 150


def test_a_series_cannot_be_split_over_shards(cluster):
    coordinator, _ = cluster
    error = coordinator.error("UPDATE incidents SET series = 8 WHERE series = 7")
    assert "delete it and insert it again" in error.message_primary


def test_one_series_asks_one_shard(cluster):
    coordinator, _ = cluster
    plan = coordinator.value(
        "EXPLAIN (VERBOSE, FORMAT JSON) SELECT * FROM profiles WHERE series = 7")[0]["Plan"]
    assert "series = 7" in plan["Remote SQL"]


def test_shards_work_at_the_same_time(cluster):
    """Each shard's view is made to wait before its first row. Both must reach that point."""
    coordinator, shards = cluster
    for shard in shards:
        view = shard.value("SELECT pg_get_viewdef('profiles')").rstrip(";")
        shard.execute(f"""CREATE OR REPLACE VIEW profiles AS SELECT * FROM ({view}) p
                          WHERE (SELECT true FROM pg_advisory_xact_lock_shared(1));
                          SELECT pg_advisory_lock(1)""")
    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(coordinator.rows, "SELECT * FROM profiles")
        try:
            wait_for(lambda: all(shard.value("SELECT count(*) FROM pg_locks WHERE NOT granted")
                                 for shard in shards))
        finally:
            for shard in shards:
                shard.execute("SELECT pg_advisory_unlock(1)")
        assert len(query.result()) == 400
