"""Search areas and zones of the probability models, by the method of docs/backtest.md."""

import numpy as np

import solved_series
from backtest import FOLDS, geometric_mean, level, search_area, surface


def with_interval(cases, ratios):
    """The 95% interval comes from resampling whole series."""
    groups = np.unique([case.series for case in cases], return_inverse=True)[1]
    sums, counts = np.bincount(groups, np.log(ratios)), np.bincount(groups)
    picks = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = np.exp(np.percentile(sums[picks].sum(1) / counts[picks].sum(1), [2.5, 97.5]))
    return f"{geometric_mean(ratios):.2f} ({low:.2f} to {high:.2f})"


def coverage(db, function, cases, model_of):
    cases = cases[::1 + len(cases) // 500]
    levels = np.array([level(db, function, case, model_of(case)) for case in cases])
    return f"in the zones {np.mean(levels < 0.5):.0%}, {np.mean(levels < 0.9):.0%} of {len(cases)}"


def areas(db, function, cases, model_of):
    return np.array([search_area(surface(db, function, case, model_of(case)), case.answer)
                     for case in cases])


def cross_validated(db, cases):
    models = [solved_series.calibrated(db, [case for case in cases if case.series % FOLDS != fold])
              for fold in range(FOLDS)]
    return lambda case: models[case.series % FOLDS]
