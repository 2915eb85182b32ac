"""ALTER EXTENSION geoprof UPDATE leaves a database equal to one that began at the new version.

Each test makes a throwaway next release by the steps in docs/contributing.md, and upgrades to it
from the current version and from every release whose script is kept in test/releases."""

import shutil

import pytest

from catalog import public_functions

NEXT = "999.0.0"
ADDITION = """
CREATE OR REPLACE FUNCTION geoprof_next(events geometry[]) RETURNS float8
RETURN 2 * geoprof_buffer(events);
COMMENT ON FUNCTION geoprof_next IS 'new in the next release';
"""
CHANGE = "ALTER FUNCTION geoprof_buffer(geometry[], text) COST 501;\n"
REMOVAL = "DROP FUNCTION IF EXISTS geoprof_decay_at;\n"

USER_VIEWS = """
CREATE VIEW plan AS
SELECT series, mnnd(geom), red_zone(geom), geoprof_buffer(array_agg(geom))
FROM incidents GROUP BY series;
CREATE MATERIALIZED VIEW zones AS
SELECT z.* FROM geoprof_zones((SELECT geoprof_surface(geom) FROM incidents WHERE series = 7)) z;
"""

# Every member of the extension with its whole definition, free of object numbers.
MEMBERS = """
SELECT pg_describe_object(classid, objid, 0),
       concat_ws(E'\n', obj_description(objid, classid::regclass::text),
                 CASE WHEN p.prokind <> 'a' THEN pg_get_functiondef(p.oid) END,
                 pg_get_function_arguments(p.oid), pg_get_function_result(p.oid),
                 p.proparallel, p.provolatile, p.proacl, t.typacl,
                 to_jsonb(a) - '{aggfnoid,aggtranstype,aggmtranstype}'::text[],
                 a.aggtranstype::regtype, a.aggmtranstype::regtype,
                 (SELECT array_agg((attname, format_type(atttypid, atttypmod)) ORDER BY attnum)
                  FROM pg_attribute
                  WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped))
FROM pg_depend
JOIN pg_extension e ON refclassid = 'pg_extension'::regclass AND refobjid = e.oid
LEFT JOIN pg_proc p ON classid = 'pg_proc'::regclass AND objid = p.oid
LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid
LEFT JOIN pg_type t ON classid = 'pg_type'::regclass AND objid = t.oid
WHERE deptype = 'e' AND extname = 'geoprof'
"""


@pytest.fixture
def release_next(run, clone, stage, version, tmp_path):
    """Installs every release so far, then the next one with a given upgrade script."""
    def release(upgrade="", without=None):
        tree = shutil.copytree(clone, tmp_path / "next")
        run("make", "install", f"DESTDIR={stage}", cwd=tree)
        (control,) = stage.rglob("geoprof.control")
        for script in tree.glob("test/releases/*/geoprof--*.sql"):
            shutil.copy(script, control.parent)
            (control.parent / script.name).chmod(0o644)

        (tree / control.name).write_text(control.read_text().replace(version, NEXT))
        (tree / "sql/install/98-next.sql").write_text(ADDITION + CHANGE)
        if without:
            (tree / "sql/install" / without).unlink()
        for script in list(tree.glob("sql/upgrade/*.sql")):
            script.rename(script.with_name(script.name.replace(f"--{version}", f"--{NEXT}")))
        (tree / f"sql/upgrade/{version}--{NEXT}.sql").write_text(upgrade)
        run("make", "install", f"DESTDIR={stage}", cwd=tree)
        return {version} | {script.parent.name
                            for script in tree.glob("test/releases/*/geoprof--*.sql")}

    return release


def differences(db, other):
    members, others = set(db.rows(MEMBERS)), set(other.rows(MEMBERS))
    assert len(members) > 50
    return sorted({name for name, _ in members ^ others})


def test_upgraded_database_equals_a_fresh_one(release_next, new_db):
    releases = release_next()
    fresh = new_db(NEXT)
    fresh.execute(USER_VIEWS)
    for release in releases:
        old = new_db(release)
        old.execute(USER_VIEWS)
        assert differences(old, fresh)

        old.execute("ALTER EXTENSION geoprof UPDATE; REFRESH MATERIALIZED VIEW zones")
        assert old.value("SELECT extversion FROM pg_extension WHERE extname = 'geoprof'") == NEXT
        assert differences(old, fresh) == []
        for query in ("SELECT * FROM plan ORDER BY series", "SELECT * FROM zones ORDER BY id",
                      "SELECT geoprof_next(array_agg(geom)) FROM incidents"):
            assert old.rows(query) == fresh.rows(query) != []


def test_views_on_every_released_function_stay_and_work(release_next, new_db, version):
    for release in release_next() - {version}:
        db = new_db(release)
        functions = public_functions(db)
        for number, function in enumerate(functions):
            db.execute(f"CREATE VIEW view_{number} AS {function.query()}")
        db.execute("ALTER EXTENSION geoprof UPDATE TO %s", version)
        assert len(functions) > 60
        for number, function in enumerate(functions):
            if function.writes:
                assert db.row(f"TABLE view_{number}") == (1, 0, 0, 0)
            else:
                assert db.rows(f"TABLE view_{number}") == db.rows(function.query()) != []


def test_incomplete_upgrade_script_is_noticed(release_next, new_db, version):
    release_next(REMOVAL, without="60-decay.sql")
    old = new_db(version)
    old.execute("ALTER EXTENSION geoprof UPDATE")
    assert differences(old, new_db(NEXT)) == [
        "function geoprof_fit_decay(double precision[],text)"]


def test_upgrade_adopts_no_planted_function(release_next, new_db, version):
    release_next()
    db = new_db(version)
    db.execute("CREATE FUNCTION geoprof_next(events geometry[]) RETURNS float8 RETURN 1")
    assert "not a member" in db.error("ALTER EXTENSION geoprof UPDATE").message_primary


def test_upgrade_refuses_a_planted_type(release_next, new_db, version):
    release_next()
    db = new_db(version)
    db.execute("""DROP EXTENSION geoprof; CREATE SCHEMA own;
                  CREATE EXTENSION geoprof VERSION %s SCHEMA own; CREATE TABLE own.geometry ()""",
               version)
    assert db.error("ALTER EXTENSION geoprof UPDATE").sqlstate == "42710"
