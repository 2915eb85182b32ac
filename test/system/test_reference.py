"""The manual names every function, argument and result column, and its links lead somewhere."""

import re
import shutil
import subprocess

from catalog import public_functions
from support import ROOT

DOCS = ROOT / "docs"


def result_columns(db, function):
    names = [column.name for column in db.execute(function.query() + " LIMIT 0").description]
    return names if len(names) > 1 else []


def test_each_function_is_described_on_its_page(db):
    pages = dict(re.findall(r"\[`(\w+)`\]\(([\w-]+\.md)\)", (DOCS / "reference.md").read_text()))
    missing = []
    for function in public_functions(db):
        text = re.sub(r"```(sql|text).*?```", "", (DOCS / pages[function.name]).read_text(),
                      flags=re.S)
        missing += [(function.name, word)
                    for word in [function.name, *function.names, *result_columns(db, function)]
                    if not re.search(rf"\b{word}\b", text)]
    assert not missing, missing


def test_the_signatures_are_those_of_the_catalog(db, tmp_path):
    """If this fails, run scripts/with-server scripts/signatures.py."""
    page = shutil.copy(DOCS / "reference.md", tmp_path / "reference.md")
    subprocess.run([ROOT / "scripts/signatures.py", page], check=True)
    assert page.read_text() == (DOCS / "reference.md").read_text()
    assert len(re.findall(r"^    (?:aggregate )?\w+\(", page.read_text(), re.M)) == len(
        public_functions(db))


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                                  for heading in headings], (page.name, anchor)
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
