"""Runs the examples of a manual: today's, or the one that a release stored in test/releases.

A page's `sql` blocks run in order in one psql session, in a database with the demo's tables and in
an empty directory. A `text` block straight after one is its output: each of its lines must appear,
white space aside. A comment on the line before a block changes this:

    <!-- needs real data -->    the page's blocks from here on read files in ../shared/data
    <!-- tested in FILE -->     the block needs more set-up, which that test gives it

The tutorial starts from an empty database, and its `sh` blocks run too.

    python3 test/manual.py TREE DIRECTORY    copies the examples of the manual in TREE
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import DATA

BLOCK = re.compile(
    r"(?:<!-- ([^\n]*?) -->\n+)?^```(sh|sql)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.S | re.M)
PSQL = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1"]
DIVIDER = "-- end of block --"


def pages(tree):
    return [page for page in [tree / "README.md", *sorted(tree.glob("docs/*.md"))]
            if "```sql" in page.read_text()]


def squeezed(text):
    return [re.sub(r"\s+", "", line) for line in text.splitlines() if line.strip(" -+")]


def missing_lines(expected, printed):
    return [line for line in squeezed(expected) if line not in squeezed(printed)]


def lacks_data(page):
    return "<!-- needs real data -->" in page.read_text() and not DATA.is_dir()


def sql_blocks(page):
    for remark, language, sql, output in BLOCK.findall(page.read_text()):
        if remark == "needs real data" and not DATA.is_dir():
            return
        if language == "sql" and not remark.startswith("tested in "):
            yield sql, output


def run(program, commands, db, directory):
    done = subprocess.run(program, input=commands, cwd=directory, text=True, capture_output=True,
                          env={**os.environ, "PGDATABASE": db.name})
    assert done.returncode == 0, done.stderr
    return done


def run_page(page, db, directory):
    """Each block's SQL, the output that the page shows, and what it printed."""
    blocks = list(sql_blocks(page))
    for file in DATA.glob("*.csv*"):
        (directory / file.name).symlink_to(file)
    done = run(PSQL, "".join(f"{sql}\\echo '{DIVIDER}'\n" for sql, _ in blocks), db, directory)
    return [(*block, printed) for block, printed in zip(blocks, done.stdout.split(DIVIDER))]


def run_tutorial(tree, db, directory):
    """The same for the tutorial."""
    shutil.copytree(tree / "docs/tutorial", directory, dirs_exist_ok=True)
    results = []
    for _, language, commands, shown in BLOCK.findall((tree / "docs/tutorial.md").read_text()):
        done = run(PSQL if language == "sql" else ["sh", "-eu"], commands, db, directory)
        assert "ERROR" not in done.stderr, done.stderr
        results.append((commands, shown, done.stdout))
    return results


def store(tree, directory):
    """Copies the examples without their prose, and the files that they need."""
    shutil.copytree(tree / "docs/tutorial", directory / "docs/tutorial", dirs_exist_ok=True)
    shutil.copy(tree / "scripts/demo.sql", directory)
    for page in pages(tree):
        (directory / page.relative_to(tree)).write_text("\n".join(
            block[0] for block in BLOCK.finditer(page.read_text())
            if block[2] == "sql" or page.name == "tutorial.md"))


if __name__ == "__main__":
    store(Path(sys.argv[1]), Path(sys.argv[2]))
