"""Follows the tutorial as a newcomer would: its shell and SQL blocks, in an empty database."""

import contextlib
import os
import re
import shutil
import sqlite3
import subprocess

from support import ROOT
from test_docs import squeezed

BLOCK = re.compile(r"^```(sh|sql)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.S | re.M)
PROGRAMS = {"sh": ["sh", "-eu"], "sql": ["psql", "-Xq", "-v", "ON_ERROR_STOP=1"]}


def test_tutorial(empty_db, tmp_path):
    shutil.copytree(ROOT / "docs/tutorial", tmp_path, dirs_exist_ok=True)
    for language, commands, expected in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        run = subprocess.run(PROGRAMS[language], input=commands, cwd=tmp_path, text=True,
                             env={**os.environ, "PGDATABASE": empty_db.name}, capture_output=True)
        assert run.returncode == 0 and "ERROR" not in run.stderr, run.stderr
        assert set(squeezed(expected)) <= set(squeezed(run.stdout)), run.stdout

    with contextlib.closing(sqlite3.connect(tmp_path / "plan.gpkg")) as plan:
        layers = plan.execute("SELECT table_name, geometry_type_name, srs_id "
                              "FROM gpkg_geometry_columns ORDER BY 1").fetchall()
        counts = [plan.execute(f"SELECT count(geom) FROM {layer[0]}").fetchone()[0]
                  for layer in layers]
    assert layers == [("incidents", "POINT", 4326), ("ranking", "POINT", 4326),
                      ("zones", "MULTIPOLYGON", 4326)]
    assert counts == [13, 10, 4]
