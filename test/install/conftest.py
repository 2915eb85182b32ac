"""Fixtures for tests that install geoprof into a directory of their own, and start a server on it.

They package the last commit, as a release does, and leave nothing on the system."""

import contextlib
import os
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from support import ROOT, Server


@pytest.fixture
def stage():
    """An empty directory to install into, which the server's user can reach."""
    stage = Path(tempfile.mkdtemp(dir=Path(os.environ["PGHOST"]).parent))
    stage.chmod(0o755)
    return stage


@pytest.fixture
def server(stage, monkeypatch):
    """A running server that looks for geoprof in `stage`."""
    monkeypatch.setenv("GEOPROF_STAGE", str(stage))
    with Server() as server:
        yield server


@pytest.fixture
def new_db(server):
    """Makes a database on `server`, with a version of geoprof and the demo's tables."""
    with contextlib.ExitStack() as stack:
        def make(version):
            name = uuid.uuid4().hex
            with contextlib.closing(server.connect()) as admin:
                admin.execute(f'CREATE DATABASE "{name}"')
            db = stack.enter_context(contextlib.closing(server.connect(name)))
            db.execute("CREATE EXTENSION geoprof VERSION %s CASCADE", version)
            db.execute((ROOT / "scripts/demo.sql").read_text())
            return db

        yield make


@pytest.fixture(scope="session")
def run():
    """Runs a command that must succeed, and returns what it printed."""
    def run(*command, cwd=None):
        done = subprocess.run(command, cwd=cwd, text=True, capture_output=True, umask=0o022,
                              env={**os.environ, "MAKEFLAGS": f"-j{os.cpu_count()}"})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture(scope="session")
def clone(run, tmp_path_factory):
    """A built clone of this repository, outside it. Tests that edit it work on a copy."""
    clone = tmp_path_factory.mktemp("clone") / "geoprof"
    run("git", "clone", ROOT.as_uri(), clone)
    run("make", cwd=clone)
    return clone


@pytest.fixture(scope="session")
def version(clone):
    return (clone / "geoprof.control").read_text().split("default_version = '")[1].split("'")[0]
