"""Follows the tutorial as a newcomer would: its shell and SQL blocks, in an empty database."""

import contextlib
import sqlite3

from manual import missing_lines, run_tutorial
from support import ROOT


def test_tutorial(empty_db, tmp_path):
    for _, shown, printed in run_tutorial(ROOT, empty_db, tmp_path):
        assert not missing_lines(shown, printed), printed

    with contextlib.closing(sqlite3.connect(tmp_path / "plan.gpkg")) as plan:
        layers = plan.execute("SELECT table_name, geometry_type_name, srs_id "
                              "FROM gpkg_geometry_columns ORDER BY 1").fetchall()
        counts = [plan.execute(f"SELECT count(geom) FROM {layer[0]}").fetchone()[0]
                  for layer in layers]
    assert layers == [("incidents", "POINT", 4326), ("ranking", "POINT", 4326),
                      ("zones", "MULTIPOLYGON", 4326)]
    assert counts == [13, 8, 3]
    report = (tmp_path / "report.html").read_text()
    assert all(name in report for name in ["Harbour burglaries", "Person E", "B-109"])
