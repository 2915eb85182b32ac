"""Solved series, real and simulated, and how well a surface finds their anchors. Surfaces are
scored here in NumPy, so the figures do not rest on geoprof's own readers."""

from dataclasses import dataclass

import numpy as np

from support import plane_distances, points, read_csv

LENGTHS = (5, 10, 20)
FOLDS = 4


@dataclass
class Case:
    series: int
    events: np.ndarray
    answer: np.ndarray
    srid: int = 0

    @property
    def array(self):
        return points(self.events, self.srid)

    @property
    def area(self):
        """The box of the events and the answer, a quarter wider on each side."""
        places = np.vstack([self.events, self.answer])
        margin = np.ptp(places, axis=0) / 4
        corners = ", ".join(repr(float(value)) for value in
                            (*places.min(axis=0) - margin, *places.max(axis=0) + margin))
        return f"ST_MakeEnvelope({corners}, {self.srid})"


def trips(next_event=False):
    events = read_csv("trips_events.csv")
    cases = []
    for series, x, y in read_csv("trips_anchors.csv"):
        own = np.sort(events[events["series"] == series], order="seq")
        places = np.column_stack([own["x"], own["y"]]).astype(float)
        cases += [Case(series, places[:n], places[n] if next_event else np.array([x, y], float))
                  for n in LENGTHS if n + next_event <= len(places)]
    return cases


def steps(random, lengths, bearings=None):
    bearings = random.uniform(0, 2 * np.pi, len(lengths)) if bearings is None else bearings
    return np.column_stack([lengths * np.cos(bearings), lengths * np.sin(bearings)])


def haunts(random, n):
    centers = steps(random, random.lognormal(0, 0.7, random.integers(2, 6)))
    return random.choice(centers, n) + random.normal(0, 0.25, (n, 2))


# Events around an anchor at (0, 0).
SHAPES = {
    "normal": lambda random, n: random.normal(size=(n, 2)),
    "exponential": lambda random, n: steps(random, random.exponential(1, n)),
    "lognormal": lambda random, n: steps(random, random.lognormal(0, 1, n)),
    "ring": lambda random, n: steps(random, 1 + random.pareto(3, n)),
    "wedge": lambda random, n: steps(random, random.lognormal(0, 0.8, n),
                                     random.vonmises(0, 1.5, n)),
    "haunts": haunts,
    "commuter": lambda random, n: (random.normal(size=(n, 2))
                                   + steps(random, random.lognormal(0.5, 0.5, 1))),
}


def simulated(shape, count, seed, next_event=False):
    """Series of 5, 10 and 20 events, at scales from 30 m to 30 km."""
    random = np.random.default_rng(seed)
    cases = []
    for series in range(count):
        places = SHAPES[shape](random, LENGTHS[series % 3] + 1) * 30 * 1000 ** random.uniform()
        cases.append(Case(series, places[:-1], places[-1] if next_event else np.zeros(2)))
    return cases


def load_solved(db, cases):
    db.execute("DROP TABLE IF EXISTS solved;"
               "CREATE TABLE solved (series int, events geometry[], anchor geometry);"
               "INSERT INTO solved VALUES " + ", ".join(
                   f"({case.series}, {case.array}, ({points([case.answer], case.srid)})[1])"
                   for case in cases))


def score_at(raster, scores, place):
    column, row = np.abs(raster.xs - place[0]), np.abs(raster.ys - place[1])
    on_map = max(column.min(), row.min()) <= raster.cell_width / 2
    return scores[row.argmin(), column.argmin()] if on_map else -np.inf


def search_area(raster, place, scores=None):
    """Square kilometres searched, best cell first. `scores` replaces the raster's own."""
    scores = raster.scores if scores is None else scores
    return (scores >= score_at(raster, scores, place)).sum() * raster.cell_width ** 2 / 1e6


def zone_level(raster, place):
    """The level of the smallest `mass` zone that holds the place; 1 off the map."""
    scores = raster.scores
    return scores[scores > score_at(raster, scores, place)].sum() / scores.sum()


def surface(db, function, case, model="NULL"):
    """A probability surface on the area that all models share."""
    return db.raster(f"{function}({case.array}, {model}, area => {case.area}, cells => 40000)")


def level(db, function, case, model="NULL"):
    """On the model's own default area, which knows nothing of the answer."""
    return zone_level(db.raster(f"{function}({case.array}, {model}, cells => 40000)"), case.answer)


def rival_areas(db, case):
    rossmo = db.raster(f"geoprof_surface({case.array}, area => {case.area}, cells => 40000)")
    center = db.row(f"SELECT ST_X(p), ST_Y(p) FROM cmd({case.array}, 'euclidean') AS p")

    def outward(origins):
        return search_area(rossmo, case.answer, -np.min(
            [plane_distances(origin, rossmo.xs, rossmo.ys, "euclidean") for origin in origins], 0))

    return {"Rossmo": search_area(rossmo, case.answer), "outward from the cmd": outward([center]),
            "ring search": outward(case.events)}


def scott_area(raster, case):
    """A Gaussian kernel density, whose covariance is the events' times n^(-1/3) (Scott's rule)."""
    inverse = np.linalg.inv(np.cov(case.events.T) * len(case.events) ** (-1 / 3))
    across = raster.xs[np.newaxis, np.newaxis] - case.events[:, 0, np.newaxis, np.newaxis]
    up = raster.ys[np.newaxis, :, np.newaxis] - case.events[:, 1, np.newaxis, np.newaxis]
    logs = -(inverse[0, 0] * across ** 2 + 2 * inverse[0, 1] * across * up
             + inverse[1, 1] * up ** 2) / 2
    most = logs.max(axis=0)
    return search_area(raster, case.answer, most + np.log(np.exp(logs - most).sum(axis=0)))


def geometric_mean(values):
    return np.exp(np.mean(np.log(values)))


def rengert(count):
    """A query for `count` series of each of Rengert's patterns, with b = 500."""
    return f"""
        SELECT n, type, anchor,
               geoprof_simulate(anchor, 15, 500, 4 * n + k, pattern => type,
                                second_anchor => ST_Point(3000 * sin(n), 3000 * cos(n))) AS events
        FROM ST_Point(0, 0) AS anchor, generate_series(1, {count}) AS n,
             unnest('{{bulls_eye, uniform, bimodal, teardrop}}'::text[])
                 WITH ORDINALITY AS patterns(type, k)"""


def classify_patterns(db, learnt):
    """For the series of the table `patterns` after the first `learnt` of each: whether the
    likeliest type is the right one, and its probability."""
    return np.array(db.rows(f"""
        WITH typed AS (SELECT geoprof_calibrate(events, anchor, type) AS model
                       FROM patterns WHERE n <= {learnt})
        SELECT best.type = patterns.type, probability
        FROM patterns, typed,
             LATERAL (SELECT * FROM geoprof_classify(events, model) LIMIT 1) AS best
        WHERE n > {learnt}""")).T
