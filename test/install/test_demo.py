"""scripts/demo, as a newcomer runs it: not as root, and with connection settings of their own."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def demo(run, clone, stage):
    home = shutil.copytree(clone, stage / "my projects")
    user = {}
    if os.geteuid() == 0:
        run("chown", "-R", "nobody", home)
        user = {"user": "nobody", "group": "nogroup", "extra_groups": []}

    def demo(*arguments, typed=""):
        done = subprocess.run(
            [home / "scripts/demo", *arguments], input=typed, text=True, capture_output=True,
            cwd="/", env={"PATH": "/usr/bin:/bin", "HOME": home, "PGSERVICE": "their own"}, **user)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return demo


def test_demo_prints_the_profile_and_writes_a_report(demo):
    printed = demo()
    assert re.search(r"best 10% +\| +\d", printed) and re.search(r" 1 \| Address 12 ", printed)
    report = Path(re.search(r"in a browser: (.*)", printed)[1]).read_text()
    assert report.lower().startswith("<!doctype html>") and "Address 12" in report
    assert demo() == printed


def test_prompt_is_in_the_demo_database_and_leaves_nothing(demo):
    printed = demo("--psql", typed=r"""
        \pset tuples_only
        SELECT 'found', count(*), current_setting('data_directory') FROM suspects;""")
    suspects, directory = re.search(r"found +\| +(\d+) \| (.*)", printed).groups()
    assert suspects == "20" and not Path(directory).parent.parent.exists()
