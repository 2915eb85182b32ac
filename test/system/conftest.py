"""Fixtures for tests against the real server that scripts/with-server starts."""

import contextlib
import os
import subprocess
import uuid
from pathlib import Path

import pytest

from support import DATA, ROOT, Database


@contextlib.contextmanager
def new_database(template):
    name = "test_" + uuid.uuid4().hex[:8]
    with contextlib.closing(Database(dbname="postgres")) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        with contextlib.closing(Database(dbname=name)) as database:
            yield database
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module")
def db():
    """A database with geoprof, shared by the tests of one file."""
    with new_database("geoprof") as database:
        yield database


@pytest.fixture
def own_db():
    """A database with geoprof, for one test alone."""
    with new_database("geoprof") as database:
        yield database


@pytest.fixture
def empty_db():
    """A database with no extension, for one test alone."""
    with new_database("template0") as database:
        yield database


@pytest.fixture
def demo_db(own_db):
    """A database with the tables of scripts/demo.sql, for one test alone."""
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", own_db.name,
                    "-f", ROOT / "scripts/demo.sql"], check=True)
    return own_db


@pytest.fixture(scope="session")
def real_data():
    """The directory of real data sets; skips the test without it."""
    if not DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return DATA


@pytest.fixture(autouse=True)
def no_crash():
    log = Path(os.environ["PGHOST"]) / "log"
    start = log.stat().st_size
    yield
    with log.open("rb") as file:
        file.seek(start)
        assert b"was terminated by signal" not in file.read()
