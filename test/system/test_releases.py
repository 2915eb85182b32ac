"""The dump that each release stored in test/releases restores, and means what it meant then."""

import subprocess

import numpy as np
import pytest

from support import ROOT, rossmo_exact

DUMPS = sorted(ROOT.glob("test/releases/*/dump.sql"))


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.parent.name)
def restored(request, empty_db):
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", empty_db.name,
                    "-f", request.param], check=True)
    return empty_db


def test_a_dump_is_stored():
    assert DUMPS


def test_stored_profiles_can_be_read(restored):
    events = restored.rows("SELECT ST_X(geom), ST_Y(geom) FROM incidents WHERE series = 7")
    profile = restored.raster("surface FROM profiles WHERE series = 7")
    exact = rossmo_exact(events, profile.xs, profile.ys, 500)
    np.testing.assert_allclose(profile.scores, exact / exact.max(), rtol=2e-5)
    assert restored.column("""
        SELECT ST_Equals(stored.geom, z.geom) AND ST_Equals(peak, geoprof_peak(surface))
        FROM profiles p CROSS JOIN geoprof_zones(surface, '{0.1, 0.25}') z
        JOIN profiles_zones stored ON (stored.series, stored.id) = (p.series, z.id)""") == (
            4 * [True])


def test_the_job_carries_on(restored):
    assert restored.row("SELECT * FROM job") == (0, 3, 0, 0)
    restored.execute("""DELETE FROM incidents
                        WHERE series = 6 OR id = (SELECT max(id) FROM incidents)""")
    assert restored.row("SELECT * FROM job") == (1, 1, 1, 0)
    assert restored.rows("SELECT series, events, status FROM profiles ORDER BY series") == [
        (4, 3, "too_few"), (7, 15, "ok")]
    assert restored.column("SELECT series FROM profiles_zones") == [7, 7]


def test_fitted_models_give_the_same_answers(restored):
    then = restored.row("SELECT * FROM answers_at_release")
    assert all(value > 0 for value in then)
    assert restored.row("SELECT * FROM answers") == pytest.approx(then, rel=1e-4)
