"""Calls that run for a long time, and a backend to watch while they do."""

import os
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psycopg2

CASES = [
    ("manhattan", "geoprof_surface(events, 100, cells => 4000000)", "large"),
    ("euclidean", "geoprof_surface(events, 900, metric => 'euclidean', cells => 4000000)", "large"),
    ("many cells", "geoprof_surface(events, combine => 'product', cells => 64000000)", "small"),
    ("mnnd", "mnnd(events)", "large"),
    ("cmd", "cmd(events, 'euclidean')", "large"),
    ("clean", "geoprof_clean(events)", "large"),
    ("check", "geoprof_check(events)", "large"),
    ("zones", "geoprof_zones(surface, '{0.2,0.5}')", "noise"),
    ("grid", "geoprof_grid(surface)", "noise"),
    ("peaks", "geoprof_peaks(surface, 1000000)", "noise"),
    ("rank", "geoprof_rank(surface, events)", "noise, large"),
    ("counts", "geoprof_weight(surface, events::geoprof_place[])", "noise, large"),
    ("rescale", "geoprof_rescale(surface, 'hit_score')", "noise"),
    ("centrography", "geoprof_centrography(events)", "large"),
    ("significance", "geoprof_significance(events, runs => 99999)", "small"),
    ("simulate", "geoprof_simulate(events[1], 5000000, 100)", "small"),
    ("sensitivity", "geoprof_sensitivity(events, cells => 4000000, from_event => 2)", "small"),
    ("jackknife", "geoprof_jackknife(events, cells => 8000000)", "small"),
    ("outliers", "geoprof_outliers(events, 1000)", "large"),
    ("fit_decay", "geoprof_fit_decay(distances)", "large"),
    ("bayes", "geoprof_bayes(events[1:100000], cells => 4000000)", "large"),
    ("forecast", "geoprof_forecast(events[1:100000], cells => 4000000)", "large"),
    ("journeys", "geoprof_bayes(events[1:100], journeys => journeys, cells => 16000000)",
     "large, journeys"),
    ("calibrate", "geoprof_calibrate(events, anchor)", "solved, generate_series(1, 10)"),
    ("backtest", "geoprof_backtest('SELECT * FROM solved')", "small"),
    ("mixture", "geoprof_mixture(events[1:2000])", "large"),
    ("controls", "geoprof_mixture(events[1:2000], background => events[1:200000])", "large"),
    ("background", "geoprof_significance(events[1:5000], background => events[1:200000])", "large"),
    ("network", "geoprof_network_surface(events[1:3000], 'TABLE lattice', 300)", "large"),
    ("when", "geoprof_when(dated)", "timed"),
    ("near_repeat", "geoprof_near_repeat(dated, '{30}', '{7}', 99999)", "timed"),
    ("link", "geoprof_link(dated[1:100000])", "timed"),
    ("candidates", "geoprof_candidates(dated[1:60], dated[1:100000])", "timed"),
    ("calibrate_links", "geoprof_calibrate_links(e, length(e.id))",
     "timed, unnest(dated[1:50000]) AS e"),
    ("targets", "geoprof_targets(events[1:5000], events)", "large"),
    ("suspects", "geoprof_suspects(events[1:5000], events, '{\"kind\": \"rossmo\"}')", "large"),
    ("report", "geoprof_report(events)", "large"),
    ("case file", "geoprof_report(dated[1:4000], places => events, basemap => events)",
     "timed, large")]
CALLS = {name: f"SELECT count(result) FROM (SELECT {call} FROM {table} OFFSET 0) AS q(result)"
         for name, call, table in CASES}


def make_inputs(db):
    db.execute("""
        SELECT setseed(0);
        CREATE TABLE large (events geometry[], distances float8[]);
        CREATE TABLE noise (surface raster);
        ALTER TABLE large ALTER events SET STORAGE EXTERNAL, ALTER distances SET STORAGE EXTERNAL;
        ALTER TABLE noise ALTER surface SET STORAGE EXTERNAL;
        INSERT INTO large
        SELECT array_agg(ST_Point(2e4 * random(), 2e4 * random())), array_agg(-1e3 * ln(random()))
        FROM generate_series(1, 500000);
        INSERT INTO noise SELECT geoprof_surface(events[1:50000], 20, 4, 4, cells => 4000000)
        FROM large;
        CREATE TABLE timed (dated geoprof_event[]);
        ALTER TABLE timed ALTER dated SET STORAGE EXTERNAL;
        INSERT INTO timed
        SELECT array_agg(geoprof_event(p, i, timestamp '2020-01-01' + i * interval '3 minutes'))
        FROM large, unnest(events) WITH ORDINALITY AS e(p, i);
        CREATE TABLE small AS SELECT events[1:30] FROM large;
        CREATE TABLE journeys (journeys geometry[]);
        ALTER TABLE journeys ALTER journeys SET STORAGE EXTERNAL;
        INSERT INTO journeys
        SELECT array_agg(ST_MakeLine(home, ST_Translate(home, 2e3 * random(), 2e3 * random())))
        FROM large, unnest(events[1:200000]) AS home;
        CREATE TABLE solved AS
        SELECT geoprof_simulate(anchor, 8, 500, n) AS events, anchor, mod(n, 3) AS type
        FROM large, unnest(events[1:600]) WITH ORDINALITY AS homes(anchor, n);
        CREATE TABLE lattice AS
        SELECT ST_Segmentize(line, 100) AS geom FROM generate_series(0, 20000, 100) AS d,
               unnest(ARRAY[ST_MakeLine(ST_Point(d, 0), ST_Point(d, 20000)),
                            ST_MakeLine(ST_Point(0, d), ST_Point(20000, d))]) AS line""")


@dataclass
class Stop:
    sqlstate: str  # None if the call ended first
    threads: int  # the most seen
    delay: float
    processor_delay: float  # of the main thread


class Backend:
    """A new connection, and its server process as the kernel sees it."""

    def __init__(self, db):
        self.watcher = db
        self.connection = db.another()
        self.connection.execute("SET client_min_messages = error; SET jit = off")
        self.connection.execute("SELECT geoprof_clean('{}'::geometry[])")  # loads the library
        self.pid = self.connection.value("SELECT pg_backend_pid()")
        self.proc = Path(f"/proc/{self.pid}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def status(self, field):
        return int(re.search(rf"{field}:\s*(\d+)", (self.proc / "status").read_text())[1])

    def limit(self, resource, value):
        """Lowers one of the process's limits, as the user who owns it."""
        owner = self.proc.stat()
        identity = {"user": owner.st_uid, "group": owner.st_gid} if os.geteuid() == 0 else {}
        subprocess.run(["prlimit", f"--pid={self.pid}", f"--{resource}={value}"], check=True,
                       **identity)

    def processor_seconds(self):
        try:
            return int((self.proc / "schedstat").read_text().split()[0]) / 1e9
        except (FileNotFoundError, ProcessLookupError):
            return 0

    def interrupt(self, sql, after, how="pg_cancel_backend"):
        """Interrupts a query once it has had `after` seconds of the processor."""
        stop = Stop(None, 1, 0, 0)

        def run():
            try:
                self.connection.execute(sql)
            except psycopg2.Error as error:
                stop.sqlstate = error.pgcode

        query = threading.Thread(target=run)
        start = self.processor_seconds()
        query.start()
        while query.is_alive() and self.processor_seconds() < start + after:
            stop.threads = max(stop.threads, self.status("Threads"))
            time.sleep(0.002)
        self.watcher.execute(f"SELECT {how}({self.pid})")
        clock, processor = time.perf_counter(), self.processor_seconds()
        query.join()
        stop.delay = time.perf_counter() - clock
        stop.processor_delay = self.processor_seconds() - processor
        return stop

    def peak_megabytes(self, sql):
        """How far a query raises the process's memory."""
        before = self.status("VmRSS") - self.status("RssShmem")
        self.connection.execute(sql)
        return max(self.status("VmHWM") - self.status("RssShmem") - before, 0) / 1024
