"""Seeded random rasters of every kind that a reader must take, with plain answers from NumPy."""

import struct
from dataclasses import dataclass

import numpy as np

PIXEL_TYPES = {"1BB": (0, "u1"), "2BUI": (1, "u1"), "4BUI": (2, "u1"), "8BSI": (3, "i1"),
               "8BUI": (4, "u1"), "16BSI": (5, "<i2"), "16BUI": (6, "<u2"), "32BSI": (7, "<i4"),
               "32BUI": (8, "<u4"), "32BF": (10, "<f4"), "64BF": (11, "<f8")}


@dataclass
class Sample:
    scores: np.ndarray  # NaN for nodata
    left: float = 0
    top: float = 0
    width: float = 1
    height: float = 1
    srid: int = 0
    pixel_type: str = "64BF"
    nodata: float = -9999

    def __post_init__(self):
        self.scores = np.array(self.scores, float)

    @property
    def sql(self):
        code, dtype = PIXEL_TYPES[self.pixel_type]
        gaps = np.isnan(self.scores)
        header = struct.pack("<BHH6diHHB", 1, 0, 1, self.width, -self.height, self.left, self.top,
                             0, 0, self.srid, *self.scores.shape[::-1], code | 0x40 * gaps.any())
        values = np.append(self.nodata * gaps.any(), np.where(gaps, self.nodata, self.scores))
        return f"'{(header + values.astype(dtype).tobytes()).hex()}'::raster"

    @property
    def centers(self):
        rows, columns = np.indices(self.scores.shape)
        return self.left + (columns + 0.5) * self.width, self.top - (rows + 0.5) * self.height

    @property
    def areas(self):
        """Of each cell, and 0 for nodata. In degrees: the ellipsoid's area element, integrated."""
        area = self.width * self.height
        if self.srid == 4326:
            nodes, weights = np.polynomial.legendre.leggauss(8)
            latitude = np.radians(self.centers[1][..., np.newaxis] + nodes * self.height / 2)
            e2 = 0.00669437999014
            element = 6378137**2 * (1 - e2) * np.cos(latitude) / (1 - e2 * np.sin(latitude)**2)**2
            area = area * np.radians(1)**2 * (element @ weights) / 2
        return np.where(np.isnan(self.scores), 0, area)

    def search_area(self, score):
        return self.areas[~(self.scores < score)].sum()

    @property
    def hit_scores(self):
        """1 for nodata."""
        areas, scores = self.areas.ravel(), self.scores.ravel()
        shares = ~(scores < scores[:, np.newaxis]) @ areas / areas.sum()
        return shares.reshape(self.scores.shape)

    def zone(self, rule, level):
        """The cells of a whole zone, straight from the rule's definition."""
        scores = self.scores
        low, high = np.nanmin(scores), np.nanmax(scores)
        if low == high:
            return scores == low
        if rule == "minmax":
            return (scores - low) / (high - low) > level
        amounts = self.areas * (np.nan_to_num(scores) if rule == "mass" else 1)
        if rule == "size":
            level = min(level / amounts.sum(), 1)
        for floor in np.unique(scores[~np.isnan(scores)])[::-1]:
            if amounts[scores >= floor].sum() >= level * amounts.sum() * (1 - 1e-12):
                return scores >= floor


def random_sample(seed):
    """Goes through the pixel types; with ties, gaps, smooth and flat surfaces, and degrees."""
    random = np.random.default_rng(seed)
    pixel_type = list(PIXEL_TYPES)[seed % 11] if seed % 3 else ("32BF", "64BF")[seed % 2]
    shape = random.integers(1, 26, 2)
    most = {"1BB": 1, "2BUI": 2, "4BUI": 14}.get(pixel_type, random.choice([3, 100]))
    scores = random.integers(0, most + 1, shape).astype(float)
    if pixel_type.endswith("F") and seed % 4:
        scores = random.lognormal(0, random.choice([0.01, 1, 12]), shape)
        if seed % 4 == 1:
            scores = scores.cumsum(0).cumsum(1)
        scores = scores.astype(PIXEL_TYPES[pixel_type][1]).astype(float)
    if seed % 13 == 0:
        scores[:] = 1
    if seed % 5 == 0 and ("S" in pixel_type or "F" in pixel_type):
        scores -= 2
        scores = scores.astype(PIXEL_TYPES[pixel_type][1]).astype(float)
    if seed % 2 and pixel_type != "1BB":
        scores.ravel()[1:][random.random(scores.size - 1) < 0.2] = np.nan
    nodata = -9999 if pixel_type.endswith("F") else most + 1
    where = [(0, 0, 1, 1, 0), (500e3, 4.5e6, 30, 50, 32618), (10, 60, 0.5, 2, 4326)][seed // 2 % 3]
    return Sample(scores, *where, pixel_type, nodata)


def load_series(db, name, columns="lon::float8, lat::float8", srid=4326):
    """Loads a real data file as a table of its name, with a `geom`."""
    db.load_csv(name, f"{name}.csv")
    db.execute(f"ALTER TABLE {name} ADD geom geometry; "
               f"UPDATE {name} SET geom = ST_SetSRID(ST_Point({columns}), {srid})")
