#!/usr/bin/python3
"""Writes every function's signature, from the catalog, at the end of docs/reference.md:

    scripts/with-server scripts/signatures.py [PAGE]
"""

import itertools
import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

HEADING = "## Signatures\n"
QUERY = """
    SELECT json_agg(ARRAY[proname::text, obj_description(p.oid, 'pg_proc'), prokind::text,
                          pg_get_function_arguments(p.oid), pg_get_function_result(p.oid),
                          (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod),
                                             ', ' ORDER BY attnum)
                           FROM pg_attribute WHERE attrelid = t.typrelid)]
                    ORDER BY proname COLLATE "C", prokind DESC, p.oid)
    FROM pg_proc p
    JOIN pg_type t ON t.oid = prorettype
    JOIN pg_depend d ON classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'
    JOIN pg_extension e ON e.oid = refobjid AND extname = 'geoprof'
    WHERE obj_description(p.oid, 'pg_proc') !~ '^internal'"""

# From PostgreSQL's spelling to the manual's.
SPELLINGS = {
    "double precision": "float8", "timestamp without time zone": "timestamp", r"\binteger\b": "int",
    r'"(\w+)" ': r"\1 ", r" DEFAULT NULL::[\w\[\]]+": " = NULL", r"::[\w\[\]]+": "",
    " DEFAULT ": " = ", "character varying": "varchar"}


def wrapped(text: str, indent: str) -> str:
    """Breaks lines only between arguments."""
    for pattern, spelling in SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    unbroken = re.sub(r"(?<!,) ", "\0", text)
    return textwrap.fill(unbroken, 100, initial_indent=indent, subsequent_indent=" " * 8,
                         break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def entry(name: str, forms: list[list[str]]) -> str:
    """Forms with one result share its line."""
    lines = [f"### {name}", "", f"{forms[0][1][0].upper()}{forms[0][1][1:].rstrip('.')}.", ""]
    for (result, columns), alike in itertools.groupby(forms, lambda form: (form[4], form[5])):
        lines += [wrapped(f"{'aggregate ' * (kind == 'a')}{name}({arguments})", " " * 4)
                  for _, _, kind, arguments, *_ in alike]
        lines.append(wrapped(f"-> {result} ({columns})" if columns else f"-> {result}", " " * 6))
    return "\n".join(lines) + "\n"


def main(page: Path) -> None:
    forms: list[list[str]] = json.loads(subprocess.check_output(["psql", "-XAtc", QUERY]))
    entries = [entry(name, [form for form in forms if form[0] == name])
               for name in sorted({form[0] for form in forms})]
    introduction = (
        "\nA value after `=` is the default. Each function's page says what NULL means.\n")
    page.write_text(page.read_text().split(HEADING)[0] + HEADING
                    + "\n".join([introduction, *entries]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs/reference.md")
