"""The recipes of docs/scale.md on 10,000 series: two cores beside one, and two shards beside one
server. The shards share this machine, so every process is held to one thread."""

from bench.harness import heading, query_time, report
from refreshing import make_incidents, sharded_incidents
from support import Server, manual_block

SERIES = 10000


def time_on_cores(db, cores, sql):
    db.execute("SET max_parallel_workers_per_gather = %s", cores - 1)
    return query_time(db, sql)


def compare_cores(db, label):
    make_incidents(db, SERIES, 26)
    db.execute("SET geoprof.max_threads = 1")
    collect = "DROP TABLE IF EXISTS series_events;" + manual_block("scale", "CREATE UNLOGGED")
    compute = "DROP TABLE IF EXISTS peaks;" + manual_block("scale", "CREATE TABLE peaks")
    for case, sql in [("collecting and computing", collect + compute), ("computing", compute)]:
        report(f"{case} peaks, two cores{label}", time_on_cores(db, 2, sql),
               "one core", time_on_cores(db, 1, sql), target=1.7)


def run(db):
    heading(f"Scale, {SERIES:,} series of 26 events")
    compare_cores(db, "")
    with Server("shared_preload_libraries = 'postgis-3, postgis_raster-3'") as server:
        preloaded = server.connect()
        preloaded.execute("CREATE EXTENSION geoprof CASCADE")
        compare_cores(preloaded, ", preloaded")

    everything = "SELECT count(peak), count(best_5_percent) FROM profiles"
    db.execute("SET max_parallel_workers_per_gather = 0")
    db.execute(manual_block("scale", "CREATE VIEW profiles").split(";")[-2])
    one_server = query_time(db, everything, 2)
    with sharded_incidents(db) as (coordinator, shards):
        for shard in shards:
            shard.execute("ALTER DATABASE crime SET geoprof.max_threads = 1")
        coordinator.execute("SELECT postgres_fdw_disconnect_all()")
        report("peaks and zones, two shards", query_time(coordinator, everything, 2),
               "one server", one_server)
