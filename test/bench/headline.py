"""Whole geoprof_surface calls beside tuned NumPy, with new events for every call."""

import contextlib
import itertools

from bench.harness import best_time, heading, numpy_time, report, series_table

# (events, cells a side): the Manhattan and the Euclidean target
TARGETS = {(26, 200): (8, 6), (26, 1000): (25, 15), (1000, 1000): (80, 50),
           (100000, 1000): (200, 200)}
AREA = "ST_MakeEnvelope(400000, 4500000, 420000, 4520000, 32618)"


def surface_time(db, events, side, metric, b=1000):
    """Seconds a call, from one query over several series. The result is made but not sent."""
    calls = 2 if events > 1000 else 10 if side > 200 else 100
    series_table(db, "series", 5 * calls, events)
    batches = itertools.count()
    return best_time(lambda: db.execute(
        f"""SELECT count(geoprof_surface(events, b => {b}, metric => %s, area => {AREA},
                                         cell_size => %s))
            FROM series WHERE id %% 5 = %s""", metric, 20000 / side, next(batches))) / calls


def table(db, title, targets):
    heading(title)
    for (events, side), (manhattan, euclidean) in TARGETS.items():
        for metric, target in ("manhattan", manhattan), ("euclidean", euclidean), \
                              ("chebyshev", manhattan):
            report(f"{events:,} events, {side}x{side}, {metric}",
                   surface_time(db, events, side, metric),
                   "NumPy", numpy_time(events, side, metric), target if targets else None)


def harder_cases(db):
    heading("Harder cases")
    report("100,000 events, 1000x1000, euclidean, b of 5 km",
           surface_time(db, 100000, 1000, "euclidean", b=5000),
           "NumPy", numpy_time(100000, 1000, "euclidean"), 300)
    series_table(db, "series", 1, 26)
    query = "SELECT count(geoprof_surface(events, cells => %s)) FROM series"
    times = []
    for _ in range(5):
        with contextlib.closing(db.another()) as fresh:
            fresh.execute(query, 40000)
            times.append(best_time(lambda: fresh.execute(query, 1000000), 1))
    report("26 events, a connection's first million cells", min(times),
           "NumPy", numpy_time(26, 1000))


def run(db):
    db.execute("SET max_parallel_workers_per_gather = 0")
    table(db, "The headline, with default settings", True)
    harder_cases(db)
    db.execute("SET geoprof.max_instructions = avx2")
    table(db, "With AVX2 at most (NumPy still uses all it has)", True)
    db.execute("RESET geoprof.max_instructions; SET geoprof.max_threads = 1")
    table(db, "On one thread", False)
