"""Chooses the default model's numbers. They are fitted with each data set left out in turn and
tested on that set, and the default starts from the median of those fits.

The search uses a NumPy copy of the formula, on a sample of series and of places. Every printed
figure comes from the extension itself, on all the series. Nothing here is timed."""

import dataclasses
import json

import numpy as np
import scipy.optimize

import solved_series
from backtest import SHAPES, level, rival_areas, search_area, simulated, surface
from bench.harness import heading
from model_trials import areas, coverage, with_interval
from support import DATA, manual_block

# Where the search starts: round numbers that favour no data set.
START = {("anchor", "width"): 0.5, ("anchor", "locality"): 0.5, ("anchor", "crowding"): 0.5,
         ("anchor", "wide_sites"): 5, ("cluster", "share"): 0.5, ("cluster", "sharpness"): 4}
MOST_SERIES = 150
GOLDEN = (5 ** 0.5 - 1) / 2


def squared_gaps(these, those):
    return ((these[:, np.newaxis] - those) ** 2).sum(axis=2)


def sites_of(events):
    """Sites and their counts. Near-duplicates are merged by a simpler rule than the extension's."""
    places, counts = np.unique(events, axis=0, return_counts=True)
    gaps = np.sqrt(squared_gaps(places, places))
    first = (gaps <= min(np.median(np.sort(gaps)[:, 1]) / 20, 60)).argmax(axis=1)
    return places[np.unique(first)], np.bincount(first, counts)[np.unique(first)]


def sample_places(sites, answer, box, cell, count):
    """Places over the map, and around the sites, the middle and the answer; and their areas."""
    turns = np.arange(count) * GOLDEN % 1
    steps = (np.arange(count) + 0.5) / count
    places = [box[0] + np.column_stack([steps, turns]) * (box[1] - box[0])]
    discs = [(sites, max(cell, 0.02), 1.5), (sites, max(cell, 0.1), 2.5),
             (np.zeros((1, 2)), 0.25, 60), (answer[np.newaxis], cell, 30 * cell)]
    for centers, near, far in discs:
        turns = (turns + GOLDEN / 7) % 1
        radii = near * np.sqrt((1 + (far / near) ** 2) ** steps - 1)
        places.append(np.resize(centers, (count, 2)) + radii[:, np.newaxis] * np.column_stack(
            [np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]))
    places = np.vstack(places)
    on_map = ((box[0] <= places) & (places <= box[1])).all(axis=1)
    density = on_map / np.prod(box[1] - box[0])
    for centers, near, far in discs:
        squares = squared_gaps(places, centers)
        density += ((squares <= far ** 2) / (near ** 2 + squares)).mean(axis=1) / (
            np.pi * np.log1p((far / near) ** 2))
    return places, 1 / (count * density), on_map


class Sample:
    """Series of one length, in spreads about their middles. The last place is the answer."""

    def __init__(self, cases, places_a_disc):
        columns = zip(*(self.prepare(case, places_a_disc) for case in cases))
        (self.squares, self.radii, self.areas, self.on_map, self.spacings, self.crowdings,
         self.counts, self.cells) = (np.array(column, np.float32) for column in columns)

    @staticmethod
    def prepare(case, places_a_disc):
        sites, counts = sites_of(case.events)
        middle = sites.mean(axis=0)
        for _ in range(100):
            pulls = counts / np.maximum(np.linalg.norm(sites - middle, axis=1), 1e-6)
            middle = pulls @ sites / pulls.sum()
        spread = np.sqrt(np.linalg.norm(sites - middle, axis=1)).mean() ** 2
        sites, answer = (sites - middle) / spread, (case.answer - middle) / spread
        both = np.vstack([sites, answer])
        margin = np.ptp(both, axis=0) / 4
        box = both.min(axis=0) - margin, both.max(axis=0) + margin
        cell = np.sqrt(np.prod(box[1] - box[0]) / 40000)
        places, areas, on_map = sample_places(sites, answer, box, cell, places_a_disc)
        places, gaps = np.vstack([places, answer]), squared_gaps(sites, sites)
        return (squared_gaps(sites, places), (places ** 2).sum(axis=1), [*areas, 0], [*on_map, 0],
                np.sqrt(np.sort(gaps)[:, 1:3]).mean(axis=1) + 1e-3,
                ((1 + 4 * gaps) ** -2).sum(axis=1), counts, [cell])

    def kernel_sum(self, widths, part):
        shares = self.counts ** part["repeats"] * self.crowdings ** part["crowding"]
        heights = shares / shares.sum(axis=1, keepdims=True) * widths ** 2 / np.pi
        bases = self.squares + (widths ** 2)[..., np.newaxis]
        np.reciprocal(np.square(bases, out=bases), out=bases)
        return np.einsum("cs,csp->cp", heights, bases)

    def outcomes(self, model):
        """For each series: the logarithms of the search area and the density, and the zone."""
        anchor, cluster, n = model["anchor"], model["cluster"], self.squares.shape[1]
        widths = np.maximum(anchor["width"] * self.spacings ** anchor["locality"],
                            0.75 * self.cells)
        near = (1 - anchor["wide_share"]) * n / (n + anchor["wide_sites"])
        wide = anchor["wide_width"] ** 2 / np.pi / (anchor["wide_width"] ** 2 + self.radii) ** 2
        kernels = near * self.kernel_sum(widths, anchor) + (1 - near) * wide
        peak = self.kernel_sum(np.full_like(widths, cluster["width"]), cluster)
        peak = np.maximum(peak / peak.max(axis=1, keepdims=True), 0.01) ** (
            1 + cluster["sharpness"] * (min(n, 50) / 10) ** cluster["growth"])
        density = ((1 - cluster["share"]) * kernels
                   + cluster["share"] * peak / (peak * self.areas).sum(axis=1, keepdims=True))
        # A soft edge gives the search a slope to follow.
        searched = np.clip(25 * (density / density[:, -1:] - 1) + 0.5, 0, 1) * self.areas
        return np.column_stack([
            np.log((searched * self.on_map).sum(axis=1) + self.cells[:, 0] ** 2),
            np.log(density[:, -1]),
            (searched * density).sum(axis=1) / (self.areas * density).sum(axis=1)])


def samples_of(cases):
    """A set of a few long series is steadied with random parts of each."""
    if len(cases) < 10:
        random = np.random.default_rng(0)
        cases = [dataclasses.replace(case, events=random.permutation(case.events)[:round(
            share * len(case.events))]) for case in cases for share in (0.5, 0.75, 1, 1) * 3]
    cases = cases[::-(-len(cases) // MOST_SERIES)]
    lengths = [len(sites_of(case.events)[0]) for case in cases]
    return [Sample([case for case, own in zip(cases, lengths) if own == length],
                   100 if len(cases) > 50 else 300) for length in set(lengths)]


def cost(model, samples):
    """Chiefly the search area, then the density at the anchor, and a 90% zone that holds 87%."""
    searched, densities, zones = np.vstack([sample.outcomes(model) for sample in samples]).T
    held = np.mean(1 / (1 + np.exp((zones - 0.9) / 0.015)))
    return float(searched.mean() - 0.1 * densities.mean() + 3 * max(0.87 - held, 0))


def model_with(values):
    """The manual's default model, with these in place of the numbers to be chosen."""
    model = json.loads(manual_block("bayes", '"series": 0'))
    for (part, name), value in zip(START, values):
        model[part][name] = float(value)
    return model


def choose(samples):
    start = np.array(list(START.values()))

    def total(steps):
        model = model_with(start * np.exp(steps))
        return np.mean([cost(model, own) for own in samples.values()]) + 0.005 * steps @ steps

    best = scipy.optimize.minimize(total, np.zeros(len(start)), method="L-BFGS-B",
                                   bounds=[(-1.2, 0.6)] * len(start),
                                   options={"eps": 0.01, "maxiter": 15, "maxls": 4})
    return [float(f"{value:.2g}") for value in start * np.exp(best.x)]


def figures(db, cases, model):
    """`model` is an SQL literal."""
    rossmo = [search_area(db.raster(
        f"geoprof_surface({case.array}, area => {case.area}, cells => 40000)"), case.answer)
        for case in cases]
    return (with_interval(cases, areas(db, "geoprof_bayes", cases, lambda _: model) / rossmo),
            coverage(db, "geoprof_bayes", cases, lambda _: model))


def leave_out_each(db):
    sets = solved_series.anchor_sets(db)
    samples = {name: samples_of(cases) for name, cases in sets.items()}
    fits = []
    heading("Chosen without a data set, and tested on it: search area as a share of Rossmo's")
    for name, cases in sets.items():
        fits.append(choose({other: own for other, own in samples.items() if other != name}))
        print(f"{name:<10}", *figures(db, cases, f"'{json.dumps(model_with(fits[-1]))}'"),
              fits[-1], flush=True)
    heading("The median of those fits")
    for (part, name), value in zip(START, np.median(fits, axis=0)):
        print(f"{part}.{name} {value:.3g}")


def each_murder_series(db):
    heading("The default model on each murder series")
    for name, case in zip(("Atlanta", "Boston", "Green River, found", "Green River, last seen"),
                          solved_series.murders(db)):
        print(f"{name:<24}{search_area(surface(db, 'geoprof_bayes', case), case.answer):.0f} km2,",
              f"Rossmo {rival_areas(db, case)['Rossmo']:.0f},",
              f"in the {level(db, 'geoprof_bayes', case):.0%} zone")


def simulated_shapes(db):
    heading("Simulated series: the default model, and one calibrated on 300 others")
    for shape in SHAPES:
        cases = simulated(shape, 300, seed=101)
        own = solved_series.calibrated(db, simulated(shape, 300, seed=102))
        print(f"{shape:<12}", *figures(db, cases, "NULL"), "|", *figures(db, cases, own))


def run(db):
    db.execute("SET client_min_messages = error")
    if DATA.is_dir():
        leave_out_each(db)
        each_murder_series(db)
    simulated_shapes(db)
