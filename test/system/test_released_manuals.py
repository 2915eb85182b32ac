"""Programs that follow a released manual keep working: its examples run on this build."""

import subprocess

import pytest

from manual import PSQL, lacks_data, missing_lines, pages, run_page, run_tutorial, sql_blocks
from support import ROOT

MANUALS = sorted(ROOT.glob("test/releases/*/manual"))
PAGES = {f"{manual.parent.name}/{page.name}": (manual, page)
         for manual in MANUALS for page in pages(manual)}

# Examples that must still run, but print other figures on purpose. Each has its page, a phrase
# that only its SQL holds, and the change in CHANGELOG.md that explains it.
CHANGED = [
    ("0.1.0/recipe-outliers.md", "metres_off_with_all", "far sites no longer set b or the area"),
]


def test_each_release_stored_its_manual():
    assert MANUALS == [dump.with_name("manual")
                       for dump in sorted(ROOT.glob("test/releases/*/dump.sql"))] != []


def test_each_change_names_one_example():
    for name, phrase, _ in CHANGED:
        page = PAGES[name][1]
        assert lacks_data(page) or sum(phrase in sql for sql, _ in sql_blocks(page)) == 1, phrase


@pytest.mark.parametrize("name", PAGES)
def test_released_page_runs(name, request, tmp_path):
    manual, page = PAGES[name]
    if page.name == "tutorial.md":
        results = run_tutorial(manual, request.getfixturevalue("empty_db"), tmp_path)
    else:
        db = request.getfixturevalue("own_db")
        subprocess.run([*PSQL, "-d", db.name, "-f", manual / "demo.sql"], check=True)
        results = run_page(page, db, tmp_path)
    phrases = [phrase for changed, phrase, _ in CHANGED if changed == name]
    for sql, shown, printed in results:
        changed = any(phrase in sql for phrase in phrases)
        assert changed or not missing_lines(shown, printed), f"{sql}\nprinted\n{printed}"
    if lacks_data(page):
        pytest.skip("the real data sets are not in ../shared/data")
