"""999 runs for 26 events, beside 999 tuned NumPy surfaces of the same size."""

import numpy as np

from bench.harness import heading, numpy_time, query_time, report
from support import points


def run(db):
    places = np.random.default_rng(0).uniform(0, 1, (26, 2))
    plane = (f"{points(20000 * places)}, 'POINT(9000 9000)', cells => 40000, "
             "area => ST_MakeEnvelope(0, 0, 20000, 20000)")
    earth = (f"{points(places * (0.24, 0.18) + (-71, 42), 4326)}, ST_Point(-70.9, 42.1, 4326), "
             "cells => 40000, area => ST_MakeEnvelope(-71, 42, -70.76, 42.18, 4326)")
    heading("geoprof_significance: 999 runs, 26 events, 200 by 200 cells, with an anchor")
    for threads in "DEFAULT", "1":
        db.execute(f"SET geoprof.max_threads = {threads}")
        for ground, arguments in ("plane", plane), ("longitude/latitude", earth):
            for metric in "manhattan", "euclidean":
                seconds = query_time(db, "SELECT count(*) FROM geoprof_significance("
                                         f"{arguments}, metric => '{metric}')")
                report(f"{metric}, {ground}, threads {threads.lower()}", seconds, "NumPy",
                       999 * numpy_time(metric=metric), 10)
