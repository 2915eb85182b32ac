"""How well geoprof_forecast finds the next site of real series. Nothing here is timed."""

import backtest
import solved_series
from bench.harness import heading
from model_trials import areas, coverage, cross_validated, with_interval
from support import DATA


def show(db, title, learnt, cases):
    heading(f"{title}: {len(cases)} next sites")
    undated = [getattr(case, "undated", case) for case in cases]
    rings = [backtest.rival_areas(db, case)["ring search"] for case in undated]
    models = {"default": lambda _: "NULL", "calibrated": cross_validated(db, learnt)}
    for name, model_of in models.items():
        own = areas(db, "geoprof_forecast", cases, model_of)
        print(f"{name:<11} of a ring search's area", with_interval(cases, own / rings),
              "  of its own without times",
              with_interval(cases, own / areas(db, "geoprof_forecast", undated, model_of)), " ",
              coverage(db, "geoprof_forecast", cases, model_of), flush=True)


def run(db):
    if not DATA.is_dir():
        return
    db.execute("SET client_min_messages = error")
    show(db, "Israel", *solved_series.israel())
    visits = solved_series.phoenix(repeats=True)
    show(db, "Phoenix", visits, [
        solved_series.DatedCase(case.series, case.events[:-1], case.events[-1], 0, case.times[:-1])
        for case in visits])
    show(db, "Trips", backtest.trips(), backtest.trips(next_event=True))
