"""From each way of getting geoprof: install it outside the checkout, and run the main job."""

import json
import os
import re
import shutil
import zipfile

import numpy as np
import pytest

from support import rossmo_exact


@pytest.fixture
def check_main_job(new_db, stage, version):
    def check():
        db = new_db(version)
        events = db.rows("SELECT ST_X(geom), ST_Y(geom) FROM incidents WHERE series = 7")
        profile = db.raster("geoprof_surface(geom, 500) FROM incidents WHERE series = 7")
        exact = rossmo_exact(events, profile.xs, profile.ys, 500)
        np.testing.assert_allclose(profile.scores, exact / exact.max(), rtol=2e-5)
        assert db.column("SELECT ST_IsValid(red_zone(geom)) FROM incidents GROUP BY series") == (
            7 * [True])
        loaded = re.findall(r"\S+/geoprof\.so", db.value("SELECT pg_read_file('/proc/self/maps')"))
        assert set(loaded) == {str(path) for path in stage.rglob("geoprof.so")} != set()

    return check


@pytest.fixture(scope="module")
def archive(run, clone, version):
    run("make", "dist", cwd=clone)
    return clone / f"build/geoprof-{version}.zip"


def test_git_clone(run, clone, stage, check_main_job):
    run("make", "install", f"DESTDIR={stage}", cwd=clone)
    check_main_job()
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    run("make", "uninstall", f"DESTDIR={stage}", cwd=clone)
    assert not [path for path in stage.rglob("*") if path.is_file()]


def test_archive_with_the_pgxn_client(run, archive, stage, check_main_job, monkeypatch):
    monkeypatch.setenv("DESTDIR", str(stage))
    run("pgxn", "install", "--nosudo", "--pg_config", os.environ["PG_CONFIG"], archive)
    check_main_job()


def test_archive_meets_the_pgxn_meta_spec(archive, version):
    top = zipfile.Path(archive, f"geoprof-{version}/")
    meta = json.loads((top / "META.json").read_text())
    required = {"abstract", "license", "maintainer", "meta-spec", "name", "provides", "version"}
    optional = {"description", "generated_by", "no_index", "prereqs", "release_status",
                "resources", "tags"}
    assert required <= {key for key in meta if meta[key]} <= required | optional
    assert (meta["name"], meta["license"]) == ("geoprof", "postgresql")
    assert meta["meta-spec"]["version"] == "1.0.0"
    assert meta["release_status"] in ("stable", "testing", "unstable")

    provided = meta["provides"]["geoprof"]
    assert meta["version"] == provided["version"] == version
    assert f"## {version}" in (top / "CHANGELOG.md").read_text()
    assert (top / provided["file"]).is_file() and (top / provided["docfile"]).is_file()
    for number in version, *meta["prereqs"]["runtime"]["requires"].values():
        assert re.fullmatch(r"\d+\.\d+\.\d+", number)


def test_deb(run, clone, stage, check_main_job, tmp_path):
    deb = run("scripts/deb", cwd=clone)
    run("lintian", "--allow-root", "--fail-on", "error", deb)

    # Given a copy of the system's package list, dpkg checks dependencies but changes nothing.
    shutil.copy("/var/lib/dpkg/status", tmp_path)
    (tmp_path / "updates").mkdir()
    dpkg = ("dpkg", f"--admindir={tmp_path}", f"--instdir={stage}", f"--log={tmp_path}/log",
            "--force-not-root", "--force-bad-path", "--no-triggers")
    run(*dpkg, "--install", deb)
    check_main_job()
    run(*dpkg, "--purge", run("dpkg-deb", "--field", deb, "Package"))
    assert not list(stage.rglob("*geoprof*"))
