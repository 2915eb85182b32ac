"""The jackknife's cost for each event, which must not grow with the series."""

from bench.harness import heading, query_time, report


def run(db):
    heading("Jackknife, 200 by 200 cells")
    for metric in ("manhattan", "euclidean"):
        for count in (26, 100, 400, 1600):
            arguments = f"""geoprof_simulate(ST_Point(0, 0), {count}, 1000), 300, cells => 40000,
                metric => '{metric}', area => ST_Expand(ST_Point(0, 0), 4000)"""
            seconds = query_time(db, f"SELECT count(*) FROM geoprof_jackknife({arguments})", 3)
            profile = query_time(db, f"SELECT geoprof_surface({arguments}) IS NULL")
            report(f"{count} events, {metric}, for each event", seconds / count,
                   "one separate profile", profile)
