"""What the tests and the benchmarks of the mixture share: surveys, and ways to compare maps."""

import numpy as np

from support import points, read_csv

SENTINEL_MAP = "ST_MakeEnvelope(-0.22, 51.44, 0.02, 51.56, 4326)"


def weighted(places, weights=None, srid=0):
    """A geoprof_event[] with these places and weights."""
    weights = np.ones(len(places)) if weights is None else weights
    return (f"ARRAY(SELECT geoprof_event(p, weight => w) FROM unnest({points(places, srid)}, "
            f"'{{{','.join(map(str, weights))}}}'::float8[]) AS u(p, w))")


def lattice(side, step):
    return step * np.array([(i, j) for i in range(side) for j in range(side)], float)


def catches(random, traps, efforts, sources, sigma, each):
    """Poisson counts, where a source amid traps of effort 1 is expected to give `each`."""
    kernels = np.exp(-((traps[:, np.newaxis] - sources) ** 2).sum(axis=2) / (2 * sigma ** 2))
    return random.poisson(each * efforts * kernels.sum(axis=1) / kernels.sum(axis=0).max())


def sentinel_survey(number):
    """The arguments for one of silverblaze's surveys, and its true sources."""
    sites, sources = (rows[rows["survey"] == number] for rows in
                      map(read_csv, ("sentinel_sites.csv", "sentinel_sources.csv")))
    places = np.column_stack([sites["lon"], sites["lat"]])
    return (f"{weighted(places, sites['found'], 4326)}, "
            f"background => {weighted(places, sites['effort'], 4326)}",
            np.column_stack([sources["lon"], sources["lat"]]))


def groupings(items):
    if not items:
        yield []
        return
    for rest in groupings(items[1:]):
        yield [[items[0]], *rest]
        for i, group in enumerate(rest):
            yield [*rest[:i], [items[0], *group], *rest[i + 1:]]


def best_cells(scores, share):
    ranked = np.sort(scores, axis=None)[::-1]
    return scores >= ranked[np.searchsorted(np.cumsum(ranked), share * ranked.sum())]


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def misplaced(a, b):
    """The share of the probability that two maps place differently."""
    return np.abs(a / a.sum() - b / b.sum()).sum() / 2
