"""Runs the manual.

A page's `sql` blocks run in order in one psql session, in a database with the demo's tables and in
an empty directory. A `text` block straight after one is its output: each of its lines must appear,
white space aside. A comment on the line before a block changes this:

    <!-- needs real data -->    the page's blocks from here on read files in ../shared/data
    <!-- tested in FILE -->     the block needs more set-up, which that test gives it
"""

import os
import re
import subprocess

import pytest

from support import DATA, ROOT

BLOCK = re.compile(
    r"(?:<!-- ([^\n]*?) -->\n+)?^```sql\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.S | re.M)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DIVIDER = "-- end of block --"


def squeezed(text):
    return [re.sub(r"\s+", "", line) for line in text.splitlines() if line.strip(" -+")]


def runnable_blocks(page):
    for remark, sql, output in BLOCK.findall(page.read_text()):
        if remark == "needs real data" and not DATA.is_dir():
            return
        if remark.startswith("tested in "):
            assert (ROOT / remark.removeprefix("tested in ")).is_file()
        else:
            yield sql, output


@pytest.mark.parametrize("page", [page for page in PAGES if "```sql" in page.read_text()],
                         ids=lambda page: page.name)
def test_page_runs(page, demo_db, tmp_path):
    blocks = list(runnable_blocks(page))
    for file in DATA.glob("*.csv*"):
        (tmp_path / file.name).symlink_to(file)
    run = subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1"], cwd=tmp_path, text=True,
                         input="".join(f"{sql}\\echo '{DIVIDER}'\n" for sql, _ in blocks),
                         env={**os.environ, "PGDATABASE": demo_db.name}, capture_output=True)
    assert run.returncode == 0, run.stderr
    for (sql, expected), printed in zip(blocks, run.stdout.split(DIVIDER)):
        missing = [line for line in squeezed(expected) if line not in squeezed(printed)]
        assert not missing, f"{sql}\nprinted\n{printed}"
    if "<!-- needs real data -->" in page.read_text() and not DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
