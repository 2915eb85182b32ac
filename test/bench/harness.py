"""Timing for the benchmarks. Each other module here has a `run(db)` that prints its own table."""

import time

import numpy as np


def best_time(action, repeats=5):
    """The least wall time of several calls, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def query_time(db, sql, repeats=5):
    return best_time(lambda: db.execute(sql), repeats)


def tuned_numpy(events, xs, ys, b, power=1.2, metric="manhattan"):
    """The rival: Rossmo's formula for f = g in single precision, with no temporary array and one
    power for each cell and event."""
    total = np.zeros((len(ys), len(xs)), np.float32)
    distance, reflected = np.empty_like(total), np.empty_like(total)
    for x, y in events:
        across = np.abs(xs - x).astype(np.float32)
        up = np.abs(ys - y).astype(np.float32)[:, np.newaxis]
        if metric == "euclidean":
            np.add(across * across, up * up, out=distance)
            np.sqrt(distance, out=distance)
        else:
            (np.add if metric == "manhattan" else np.maximum)(across, up, out=distance)
        np.subtract(np.float32(2 * b), distance, out=reflected)
        np.maximum(distance, reflected, out=distance)
        np.power(distance, np.float32(-power), out=distance)
        total += distance
    return total


def numpy_time(events=26, side=200, metric="manhattan"):
    """Seconds for one tuned NumPy surface. Beyond 50 events it is scaled from 50."""
    timed = min(events, 50)
    places = np.random.default_rng(0).uniform(0, 20000, (timed, 2))
    centers = (np.arange(side) + 0.5) * 20000 / side
    return events / timed * best_time(
        lambda: tuned_numpy(places, centers, centers, 1000, metric=metric), 30 if side < 500 else 5)


def heading(title):
    print(f"\n{title}\n{'-' * len(title)}", flush=True)


def report(case, seconds, rival=None, rival_seconds=None, target=None):
    """One line: our time, the rival's, how many times as fast we are, and the ratio aimed for."""
    line = f"{case:<52}{seconds * 1e3:>11.3f} ms"
    if rival:
        ratio = rival_seconds / seconds
        line += f"   {rival} {rival_seconds * 1e3:.3f} ms   {ratio:.2f}x"
        if target:
            line += f" (target {target:g}x{'' if ratio >= target else ', MISSED'})"
    print(line, flush=True)


def series_table(db, name, series, events):
    """Rows (id, events), each series scattered over the same 20 km square in UTM zone 18N."""
    db.execute(f"""
        DROP TABLE IF EXISTS {name};
        CREATE TABLE {name} (id int, events geometry[]);
        ALTER TABLE {name} ALTER events SET STORAGE EXTERNAL;
        INSERT INTO {name}
        SELECT id, array_agg(ST_Point(400000 + 20000 * random(), 4500000 + 20000 * random(), 32618))
        FROM generate_series(1, {series}) AS id, generate_series(1, {events})
        GROUP BY id;
        ANALYZE {name}""")
