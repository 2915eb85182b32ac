"""Runs the manual. test/manual.py says how a page's blocks are read."""

import re

import pytest

from manual import lacks_data, missing_lines, pages, run_page
from support import ROOT


@pytest.mark.parametrize("page", pages(ROOT), ids=lambda page: page.name)
def test_page_runs(page, demo_db, tmp_path):
    for test in re.findall(r"<!-- tested in (.*?) -->", page.read_text()):
        assert (ROOT / test).is_file()
    for sql, shown, printed in run_page(page, demo_db, tmp_path):
        assert not missing_lines(shown, printed), f"{sql}\nprinted\n{printed}"
    if lacks_data(page):
        pytest.skip("the real data sets are not in ../shared/data")
