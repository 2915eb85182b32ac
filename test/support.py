"""What the system tests and the benchmarks share: connections, servers, real data and NumPy's
version of Rossmo's formula."""

import contextlib
import gzip
import os
import re
import struct
import subprocess
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psycopg2
import psycopg2.extras

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"


class Database:
    """An autocommit connection. Keyword arguments override the PG* environment."""

    def __init__(self, **where):
        self.where = where
        self.connection = psycopg2.connect(**where)
        self.connection.autocommit = True
        self.connection.notices = self.notices = Notices()
        self.name = self.connection.info.dbname
        self.host = self.connection.info.host

    def execute(self, sql, *parameters):
        cursor = self.connection.cursor(cursor_factory=psycopg2.extras.NamedTupleCursor)
        cursor.execute(sql, parameters or None)
        return cursor

    def rows(self, sql, *parameters):
        return self.execute(sql, *parameters).fetchall()

    def row(self, sql, *parameters):
        (row,) = self.rows(sql, *parameters)
        return row

    def value(self, sql, *parameters):
        (value,) = self.row(sql, *parameters)
        return value

    def column(self, sql, *parameters):
        return [value for (value,) in self.rows(sql, *parameters)]

    def error(self, sql, *parameters):
        """The diagnostics (sqlstate, message_primary, message_hint) of a query that must fail."""
        try:
            self.execute(sql, *parameters)
        except psycopg2.Error as error:
            return error.diag
        raise AssertionError(f"no error from {sql}")

    def raster(self, expression, *parameters):
        """The value of a raster expression, which may go on with FROM; None for NULL."""
        wkb = self.value(f"SELECT ST_AsBinary(r) FROM (SELECT {expression}) AS q(r)", *parameters)
        return wkb and Raster.from_wkb(wkb)

    def load_csv(self, table, name):
        """Copies a real data file into a new table whose columns are all text."""
        path = DATA / name
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            columns = ", ".join(f'"{word}" text' for word in file.readline().strip().split(","))
            self.execute(f"CREATE TABLE {table} ({columns})").copy_expert(
                f"COPY {table} FROM STDIN (FORMAT csv)", file)

    def another(self, **where):
        """A second connection to the same database."""
        return Database(**{**self.where, **where})

    def close(self):
        self.connection.close()


@contextlib.contextmanager
def database_in(db, encoding):
    """Another database with geoprof, in this encoding."""
    name = "encoded_" + uuid.uuid4().hex[:8]
    db.execute(f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    with contextlib.closing(Database(dbname=name)) as other:
        other.execute("CREATE EXTENSION geoprof CASCADE")
        yield other
    db.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Notices(list):
    """psycopg2 trims a plain list of notices, but no other kind."""


@dataclass
class Raster:
    scores: np.ndarray  # NaN for nodata
    xs: np.ndarray  # cell centres
    ys: np.ndarray
    cell_width: float
    cell_height: float
    srid: int
    wide: bool

    @staticmethod
    def from_wkb(wkb):
        width, height, left, top, _, _, srid, columns, rows, band = struct.unpack_from(
            "<6diHHB", wkb, 5)
        wide = band & 15 == 11
        values = np.frombuffer(wkb, "<f8" if wide else "<f4", 1 + columns * rows, 62).astype(float)
        scores = np.where(values[1:] == values[0], np.nan, values[1:]).reshape(rows, columns)
        return Raster(scores, left + (np.arange(columns) + 0.5) * width,
                      top + (np.arange(rows) + 0.5) * height, width, -height, srid, wide)


class Server:
    """Another throwaway server beside the main one; use it in a `with` statement."""

    def __init__(self, *settings, standby_of=None):
        self.host = str(Path(os.environ["PGHOST"]).parent / uuid.uuid4().hex[:8])
        if standby_of:
            self.control("clone", standby_of)
        else:
            self.control("create", *(setting.format(host=self.host) for setting in settings))

    def control(self, action, *arguments):
        subprocess.run([ROOT / "scripts/server", action, self.host, *arguments], check=True)

    def connect(self, dbname="postgres", **where):
        return Database(host=self.host, dbname=dbname, **where)

    def __enter__(self):
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")


def wait_for(condition, seconds=60):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def manual_block(page, phrase):
    """The one code block of docs/PAGE.md that holds the phrase."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text(), re.S | re.M)
    (block,) = (block for block in blocks if phrase in block)
    return block


def points(coordinates, srid=0):
    """A geometry[] literal that holds these (x, y) pairs exactly."""
    elements = (struct.pack("<BIIdd", 1, 0x20000001, srid, x, y).hex() for x, y in coordinates)
    return "'{" + ":".join(elements) + "}'::geometry[]"


def read_csv(name):
    """A real data file as a NumPy record array."""
    return np.genfromtxt(DATA / name, delimiter=",", names=True, dtype=None, encoding="utf-8")


def best_ground(raster, square_metres):
    """The fewest best cells that cover this much of a plane."""
    scores = np.sort(raster.scores[~np.isnan(raster.scores)])[::-1]
    cells = square_metres / raster.cell_width / raster.cell_height
    return raster.scores >= scores[int(np.ceil(cells)) - 1]


def peak_of(raster):
    row, column = np.unravel_index(np.nanargmax(raster.scores), raster.scores.shape)
    return np.array([raster.xs[column], raster.ys[row]])


def plane_distances(event, xs, ys, metric):
    across, up = np.abs(xs - event[0])[np.newaxis], np.abs(ys - event[1])[:, np.newaxis]
    if metric == "euclidean":
        return np.hypot(across, up)
    return across + up if metric == "manhattan" else np.maximum(across, up)


def rossmo_curve(distance, b, f=1.2, g=1.2):
    with np.errstate(all="ignore"):
        return np.where(distance > b, distance ** -f, b ** (g - f) / (2 * b - distance) ** g)


def rossmo_exact(events, xs, ys, b, f=1.2, g=1.2, metric="manhattan", weights=None):
    """Raw scores on a plane, in double precision."""
    weights = np.ones(len(events)) if weights is None else weights
    return sum(weight * rossmo_curve(plane_distances(event, xs, ys, metric), b, f, g)
               for event, weight in zip(events, weights))
