"""Gives each benchmark a database of its own."""

import importlib
import sys
from pathlib import Path

from support import Database

topics = sys.argv[1:] or sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "harness")
admin = Database(dbname="postgres")
for topic in topics:
    admin.execute("CREATE DATABASE bench TEMPLATE geoprof")
    importlib.import_module(f"bench.{topic}").run(Database(dbname="bench"))
    admin.execute("DROP DATABASE bench WITH (FORCE)")
