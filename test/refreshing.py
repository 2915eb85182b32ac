"""What the tests and benchmarks of geoprof_refresh and of scale share."""

import contextlib
import io

from support import Server, manual_block

SOURCE = "SELECT series, geom FROM incidents"


def make_incidents(db, series=4, events=8):
    """Series scattered over 6 km squares in UTM zone 18N, the same on every server."""
    db.execute("""
        CREATE TABLE incidents (id int PRIMARY KEY, series int, geom geometry);
        INSERT INTO incidents
        SELECT id, (id - 1) / %s + 1,
               ST_Point(400000 + ('x' || left(md5(id::text), 7))::bit(28)::int %% 6000,
                        4500000 + ('x' || right(md5(id::text), 7))::bit(28)::int %% 6000, 32618)
        FROM generate_series(1, %s) id;
        ANALYZE incidents""", events, series * events)


def refresh(db, target="profiles", source=SOURCE, function="geoprof_refresh", **options):
    """Runs the job, and returns (computed, unchanged, removed, failed)."""
    named = "".join(f", {name} => %s" for name in options)
    return db.row(f"SELECT * FROM {function}(%s, %s{named})", target, source, *options.values())


def stored(db):
    """Every row of both tables, as its series and a digest."""
    return db.rows("""SELECT series, md5(p::text) FROM profiles p UNION ALL
                      SELECT series, md5(z::text) FROM profiles_zones z ORDER BY 1, 2""")


def assert_fresh(db):
    """The tables hold just what computing each series of five or more events gives now."""
    direct = """(SELECT series, geoprof_surface(geom) AS surface FROM incidents
                 WHERE series IS NOT NULL GROUP BY series HAVING count(geom) >= 5) d"""
    profiles = "SELECT series, md5(ST_AsBinary(surface)), {} FROM {} ORDER BY 1"
    assert db.rows(profiles.format("peak", "profiles WHERE status = 'ok'")) == db.rows(
        profiles.format("geoprof_peak(surface)", direct))
    zones = """SELECT series, id, name, level, cells, area, area_share, score_share, barycenter,
               geom FROM {} ORDER BY 1, 2"""
    assert db.rows(zones.format("profiles_zones")) == db.rows(
        zones.format(direct + ", geoprof_zones(surface)"))


@contextlib.contextmanager
def sharded_incidents(db):
    """Three new servers set up as the manual says, with a copy of the incidents of `db`.
    Gives the coordinator and the two shards."""
    with Server() as main, Server() as first, Server() as second:
        recipe = manual_block("scale", "CREATE SERVER")
        shards = []
        for number, server in enumerate([first, second]):
            server.connect().execute("CREATE DATABASE crime")
            shards.append(server.connect("crime"))
            shards[-1].execute(manual_block("scale", "CREATE VIEW profiles"))
            recipe = recipe.replace(f"shard-{number}.example", server.host)
        assert recipe.count("host '") == recipe.count("host '/") == 2
        coordinator = main.connect()
        coordinator.execute(recipe)
        rows = io.StringIO()
        db.connection.cursor().copy_to(rows, "incidents")
        rows.seek(0)
        coordinator.execute("CREATE TEMP TABLE loaded (LIKE incidents)").copy_from(rows, "loaded")
        coordinator.execute("INSERT INTO incidents TABLE loaded")
        for shard in shards:
            shard.execute("ANALYZE incidents")
        yield coordinator, shards
