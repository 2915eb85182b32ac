"""Every function that users call, read from the catalog, with a sound value for each argument.
Tests that go through all of them cannot miss a new one."""

from dataclasses import dataclass

from support import points

PLACES = [(400100, 4500200), (401900, 4500400), (401200, 4501800), (400400, 4501300),
          (401500, 4501100), (400900, 4500600), (400700, 4501700)]
EVENTS = points(PLACES, 32618)
DATED_EVENTS = f"""ARRAY(
    SELECT geoprof_event(p, 'case ' || i,
                         timestamp '2024-03-01 21:30' + i * i * interval '31 hours',
                         traits => jsonb_build_object('entry', mod(i, 2), 'taken', ARRAY['cash']))
    FROM unnest({EVENTS}) WITH ORDINALITY AS e(p, i))"""
NAMED_PLACES = f"""ARRAY(
    SELECT geoprof_place(p, i / 2, 'Address ' || i,
                         traits => jsonb_build_object('entry', mod(i, 3)))
    FROM unnest({EVENTS}) WITH ORDINALITY AS e(p, i))"""
POINT = "ST_Point(401000, 4501000, 32618)"
SURFACE = f"geoprof_surface({EVENTS}, cells => 400)"
STREETS = """$$SELECT ST_Segmentize(ST_SetSRID(line, 32618), 250) AS geom
    FROM generate_series(0, 2000, 250) AS d,
         unnest(ARRAY[ST_MakeLine(ST_Point(400000 + d, 4500000), ST_Point(400000 + d, 4502000)),
                      ST_MakeLine(ST_Point(400000, 4500000 + d), ST_Point(402000, 4500000 + d))])
         AS line$$"""
SERIES = f"$$SELECT 1 AS series, geom FROM unnest({EVENTS}) AS geom$$"
SOLVED = f"""SELECT geoprof_simulate(home, 1 + 2 * n, 300, n) AS events, home AS anchor,
                    mod(n, 2)::text AS type
             FROM generate_series(0, 3) AS n, ST_Translate({POINT}, 100 * n, 0) AS home"""

# For required arguments, by name and then by type.
REQUIRED = {
    "streets": STREETS, "source": SERIES, "target": "'profiles'", "layer": "'zones'",
    "scale": "'share'", "metric": "'euclidean'", "factors": "'{1,2,3,4,5,6,7}'",
    "decay": """'{"kind": "exponential", "scale": 500}'""",
    "distances": "'{120,230,340,410,560,770,900,1500}'", "b": "300", "level": "0.9",
    "days": "'{2,9}'", "distance": "100", "n": "5", "geom": "event", "type": "'marauder'",
    "geometry[]": EVENTS, "geometry": POINT, "raster": SURFACE, "double precision": "1",
    "geography[]": f"ARRAY(SELECT ST_Transform(p, 4326) FROM unnest({EVENTS}) AS p)",
    "geoprof_event[]": DATED_EVENTS, "geoprof_place[]": NAMED_PLACES,
    "geography": f"ST_Transform({POINT}, 4326)", "bigint": "0"}

# Where a function needs something else under a usual name.
OWN = {"geoprof_backtest": {"source": f"$${SOLVED}$$"},
       "geoprof_calibrate_links": {"event": "event", "series": "ST_X(event) > 401000"},
       "geoprof_similarity": {"a": """'{"entry": "door"}'""", "b": """'{"entry": "roof"}'"""},
       "geoprof_classify": {
           "model": f"SELECT geoprof_calibrate(events, anchor, type) FROM ({SOLVED}) AS solved"}}

# Optional arguments that keep a call quick.
SMALL = {"cells": "400", "runs": "19", "trees": "10"}


def typed(value, kind):
    return value if kind in ('"any"', "anycompatible") else f"({value})::{kind}"


@dataclass
class Function:
    oid: int
    name: str
    names: list
    types: list
    required: int
    is_aggregate: bool
    writes: bool

    def __str__(self):
        return f"{self.name}({', '.join(self.types)})"

    def arguments(self):
        """Sound SQL for the required arguments, by name."""
        pairs = list(zip(self.names, self.types))
        values = {name: OWN.get(self.name, {}).get(name) or REQUIRED.get(name) or REQUIRED[kind]
                  for name, kind in pairs[:self.required]}
        if "geom" in values and not self.is_aggregate:
            values["geom"] = REQUIRED[self.types[0]]
        elif self.types[0] == "geography":
            values["geom"] = "ST_Transform(event, 4326)"
        return values | {name: SMALL[name] for name in self.names if name in SMALL}

    def query(self, changes=None, source=EVENTS):
        """A query for the function's rows, or its value. An aggregate runs over `source`."""
        values = self.arguments() | (changes or {})
        listed = ", ".join(("" if self.is_aggregate else f"{name} => ") + typed(values[name], kind)
                           for name, kind in zip(self.names, self.types) if name in values)
        if self.is_aggregate:
            return f"SELECT {self.name}({listed}) FROM unnest({source}) AS event"
        return f"SELECT * FROM {self.name}({listed})"


def members(db):
    """The oids of all of the extension's functions."""
    return db.column("""SELECT objid FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
                        WHERE classid = 'pg_proc'::regclass AND deptype = 'e'
                          AND extname = 'geoprof'""")


def public_functions(db):
    return [Function(*row) for row in db.rows("""
        SELECT oid, proname, proargnames[:pronargs],
               ARRAY(SELECT regexp_replace(format_type(t, NULL), '.*[.]', '')
                     FROM unnest(proargtypes) AS t) AS types,
               pronargs - pronargdefaults AS required, prokind = 'a' AS is_aggregate,
               proname = 'geoprof_refresh' AS writes
        FROM pg_proc
        WHERE oid = ANY (%s) AND coalesce(obj_description(oid, 'pg_proc'), '') !~ '^internal'
        ORDER BY proname, oid""", members(db))]
