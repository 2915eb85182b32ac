"""Odd values of each argument type, as SQL, for the garden test."""

import json

from catalog import EVENTS, PLACES, POINT, SURFACE
from support import points

NUMBERS = ["0", "'-0'", "-1", "0.5", "1", "50", "1e-5", "1e6", "5e-324", "1e-100", "1e-30", "1e30",
           "1e100", "1.7e308", "-1.7e308", "'NaN'", "'Infinity'", "'-Infinity'"]

RING = "400000 4500000, 402000 4500000, 402000 4502000, 400000 4502000, 400000 4500000"
ARC = "400000 4501000, 401000 4502000, 402000 4501000"
WKT = [f"{kind} EMPTY" for kind in ("POINT", "POLYGON", "MULTIPOINT", "GEOMETRYCOLLECTION")] + [
    "POINT(0 0)", "POINT(401000 4501000)", "POINT(400100 4500200)", "POINT(1e99 -1e99)",
    "POINT(1e308 1e308)", "POINT ZM (401000 4501000 5 6)",
    "MULTIPOINT(EMPTY, 401000 4501000, 400500 4500500)", f"LINESTRING({ARC})",
    "LINESTRING(401000 4501000, 401000 4501000)", "LINESTRING(-1e99 -1e99, 1e99 1e99)",
    f"MULTILINESTRING(EMPTY, ({ARC}))", f"POLYGON(({RING}))", f"POLYGON(({RING}), ({RING}))",
    f"MULTIPOLYGON((({RING})), (({RING})))",
    "POLYGON((400000 4500000, 402000 4502000, 402000 4500000, 400000 4502000, 400000 4500000))",
    "POLYGON((400000 4500000, 402000 4502000, 401000 4501000, 400000 4500000))",
    "POLYGON((1 1, 1 1, 1 1, 1 1))", "POLYGON((-1e99 -1e99, 1e99 -1e99, 0 1e99, -1e99 -1e99))",
    "POLYGON((401000 4501000, 401000.000001 4501000, 401000 4501000.000001, 401000 4501000))",
    f"TRIANGLE(({ARC}, 400000 4501000))", f"TIN((({ARC}, 400000 4501000)))",
    f"POLYHEDRALSURFACE((({RING})))", f"CIRCULARSTRING({ARC})",
    "CURVEPOLYGON(CIRCULARSTRING(400000 4501000, 402000 4501000, 400000 4501000))",
    f"MULTISURFACE(CURVEPOLYGON(COMPOUNDCURVE(CIRCULARSTRING({ARC}), "
    "(402000 4501000, 400000 4501000))))",
    f"GEOMETRYCOLLECTION(POINT(401000 4501000), GEOMETRYCOLLECTION(POLYGON(({RING}))))"]
GEOMETRIES = [f"'SRID=32618;{wkt}'::geometry" for wkt in WKT] + [
    "ST_Point('NaN', 1, 32618)", "ST_Point('Infinity', 1, 32618)", "ST_Point(1, 1)",
    "ST_Point(1, 1, 998000)", "ST_Point(180, 90, 4326)", "ST_Point(-180, -90, 4326)",
    "ST_Point(1e9, 1e9, 3857)", "ST_MakeEnvelope(-180, -90, 180, 90, 4326)",
    "ST_MakeEnvelope(0, 0, 'Infinity', 1, 32618)"]

LONLAT_SERIES = [points(places, 4326) for places in (
    [(0, 90), (90, 90), (180, 90)], [(10, 89.999), (130, 89.998), (-110, 89.997), (5, 89.99)],
    [(0, 1), (180, -1)], [(-180, 5), (180, 5)], [(179.99, 5), (-179.99, 5.01), (179.98, 5.02)],
    [(x * 50 - 175, x * 22 - 77) for x in range(8)], [(0, 0)] * 3, [(5, 5), (5, 5 + 1e-14)])]
SERIES = LONLAT_SERIES + [
    "'{}'", "'{NULL}'", "array_fill(NULL::geometry, '{7}')", f"({EVENTS})[1:1]", f"({EVENTS})[1:2]",
    f"ARRAY[{EVENTS}, {EVENTS}]", f"array_fill(({EVENTS})[1], '{{7}}', '{{-3}}')",
    points([(400000 + 100 * i, 4500000) for i in range(7)], 32618),
    points([(400000 + 100 * i, 4500000 + 100 * i) for i in range(7)], 32618),
    points([(0, 1e9 * i) for i in range(7)]), points([(i * 1e8, 3e7 * i) for i in range(7)], 3857),
    *(points([((x - 401000) * scale, (y - 4501000) * scale) for x, y in PLACES])
      for scale in (1e-320, 1e-160, 1e-100, 1e-20, 1e20, 1e96)),
    points([(1e15 + i % 3, 1e15 + i // 3) for i in range(7)]),
    points([(0, 0), (1e-90, 0), (0, 1e-90), (1e90, 1e90), (1, 1), (2, 1), (1, 3)]),
    *(f"ARRAY[{geometry}]" for geometry in GEOMETRIES),
    *(f"({EVENTS})[1:6] || {geometry}" for geometry in GEOMETRIES)]


JOURNEYS = SERIES[::4] + [f"ARRAY[{geometry}]" for geometry in GEOMETRIES] + [
    f"""ARRAY(SELECT ST_MakeLine(home, ST_Translate(home, {step} * i, {step}))
              FROM generate_series(1, {count}) AS i,
                   ST_Point(401000 + {gap} * i, 4501000 - {gap} * mod(i, 7), 32618) AS home)"""
    for count in (1, 120) for step in (1e-9, 40, 1e90) for gap in (0, 1e-9, 40, 1e9)]


def raster(size="4, 3", place="400000, 4502000, 500, -500, 0, 0, 32618", band=("32BF", 1, -1)):
    empty = f"ST_MakeEmptyRaster({size}, {place})"
    return "ST_AddBand({}, '{}'::text, {}::float8, {})".format(empty, *band) if band else empty


RASTERS = [
    raster(band=None), raster("0, 0", band=None), raster("1, 1"), raster("1, 300"),
    raster("65535, 1"), f"ST_AddBand({SURFACE}, '8BUI'::text)", f"ST_SetBandIsNoData({SURFACE})",
    *(raster(band=(kind, 1, "NULL")) for kind in ("1BB", "4BUI", "8BSI", "16BUI", "32BSI")),
    *(raster(band=("64BF", value, -1)) for value in NUMBERS),
    *(f"ST_SetValue({raster(band=('64BF', 2, 'NULL'))}, 2, 2, {value}::float8)"
      for value in NUMBERS),
    *(raster(place=place) for place in (
        "400000, 4500000, 500, 500, 0, 0, 32618", "402000, 4502000, -500, -500, 0, 0, 32618",
        "400000, 4502000, 500, -500, 30, 30, 32618", "400000, 4502000, 0, 0, 0, 0, 32618",
        "400000, 4502000, 1e-300, -1e-300, 0, 0, 32618", "0, 0, 1e300, -1e300, 0, 0, 32618",
        "400000, 4502000, 1e9, -1e-3, 0, 0, 32618", "'NaN', 0, 1, -1, 0, 0, 32618",
        "0, 0, 'Infinity', -1, 0, 0, 32618", "0, 0, 1, -1, 0, 0, 0", "0, 0, 1, -1, 0, 0, 998000",
        "-180, 90, 90, -60, 0, 0, 4326", "179, 1, 1, -1, 0, 0, 4326", "0, 500, 1, -1, 0, 0, 4326",
        "0, 0, 1000, -1, 0, 0, 4326", "0, 0, 1e7, -1e7, 0, 0, 3857"))]

NUMBER_ARRAYS = ["'{}'", "'{NULL}'", "'{{0.5,0.1},{0.2,0.5}}'", "'[-3:3]={1,2,3,4,5,6,7}'",
                 "'{1,2,3,NULL,5,6,7}'", "'{1e-300,1,1,1,1,1,1e300}'", "array_fill(0.5, '{3000}')",
                 *(f"ARRAY[{value}::float8]" for value in NUMBERS),
                 *(f"array_fill({value}::float8, '{{7}}')" for value in NUMBERS)]

TEXTS = ["''", "' '", "'é€😀'", "repeat('€', 5000)", "'%s%n'", """'''"; DROP TABLE x; --'""",
         "'</svg><script>'", "chr(1)", *(f"'{word}'" for word in (
             "EUCLIDEAN", "chebyshev", "product", "geometric_mean", "raw", "minmax", "area", "mass",
             "hit_score", "uniform", "bimodal", "teardrop", "rossmo", "linear", "normal",
             "lognormal", "truncated_exponential", "table", "grid", "surface", "events"))]

TEXT_ARRAYS = ["'{}'", "'{NULL}'", "'{{a,b},{c,d}}'", "array_fill(repeat('<', 999), '{7}', '{-3}')"]

TIMES = ["'infinity'::timestamp", "'-infinity'::date", "'4713-01-01 BC'::date",
         "'294276-12-31 23:59'::timestamp", "'2024-03-31 02:30+09'::timestamptz",
         "'2024-03-05'::date", "'2024-03-05 10:00:00.000001'::timestamp"]
TRAITS = [f"'{json.dumps(traits)}'::jsonb" for traits in (
    None, 1, "x", [], {}, [{}], {"": ""}, {"a": None}, {"a": []}, {"a": [[1, [2]], {"b": [3]}]},
    {"entry": False, " ENTRY ": True}, {"</td>": "é€😀" * 900}, {"a": 10 ** 400},
    {str(key): key for key in range(3000)})] + [
    """(repeat('{"a":', 900) || '1' || repeat('}', 900))::jsonb"""]


def odd_records(kind, start):
    """Arrays of geoprof_event or geoprof_place, with odd places, ids, times, weights and traits."""
    day = "date '2024-03-01' + i::int"
    fields = [
        "'one id'", "repeat('€', 5000) || i", "'</td>%s''--' || i",
        *(f"{start} => {time}" for time in TIMES), *(f"until => {time}" for time in TIMES[:2]),
        *(f"{start} => CASE WHEN i = 3 THEN ({time})::timestamp ELSE {day} END" for time in TIMES),
        *(f"{start} => {day}, until => {time}" for time in TIMES),
        f"{start} => CASE WHEN i > 3 THEN {day} END",
        *(f"weight => CASE WHEN i = 2 THEN {weight}::float8 ELSE 1 END"
          for weight in ("NULL", "0", "-1", "5e-324", "1e30", "1.7e308", "'NaN'")),
        "weight => 0", "weight => 1e-300", *(f"traits => {traits}" for traits in TRAITS)]
    return [*(f"({series})::geometry[]" for series in SERIES[::3]), "'{}'", "'{NULL}'",
            f"ARRAY[json_populate_record(NULL::{kind}, '{{}}')]",
            *(f"ARRAY(SELECT {kind}(p, {field}) FROM unnest({EVENTS}) WITH ORDINALITY AS e(p, i))"
              for field in fields)]


MODELS = [{"kind": "rossmo", "b": 300, "metric": "euclidean"}, {"kind": "bayes"},
          {"kind": "forecast"}, {"kind": "mixture", "sigma": 500},
          {"kind": "decay", "decay": {"kind": "linear", "scale": 700}}]


def json_values(samples):
    """Odd documents, and each sound sample with one member spoiled or missing."""
    documents = [None, 1, "x", [], {}, [{}], {"kind": 1}, {"kind": "x" * 5000}]
    for sample in samples:
        documents += [sample, sample | {"unknown": 1}]
        for key in sample:
            documents.append({other: value for other, value in sample.items() if other != key})
            documents += [sample | {key: value} for value in (
                None, "1", [], [0], [1, 1], [2, 1e300], {}, -1, 0, 1e-300, 1e-9, 1e9, 1e300,
                10 ** 400)]
    return [f"'{json.dumps(document)}'" for document in documents]


BY_TYPE = {
    "double precision": NUMBERS, "double precision[]": NUMBER_ARRAYS, "boolean": ["true", "false"],
    "integer": ["0", "-1", "1", "2", "2147483647", "-2147483648"],
    "bigint": ["-1", "9223372036854775807", "-9223372036854775808"],
    "text": TEXTS, "character varying": TEXTS,
    "text[]": TEXT_ARRAYS, "raster": RASTERS,
    "geoprof_event[]": odd_records("geoprof_event", "occurred"),
    "geoprof_place[]": odd_records("geoprof_place", "since"),
    "geoprof_event": [*GEOMETRIES, f"geoprof_event({POINT}, weight => -1)"],
    "anycompatible": ["1", "'x'", "ARRAY[1]"], '"any"': [*TIMES, "1", "'x'::text"],
    "geometry": GEOMETRIES, "geometry[]": SERIES,
    "geography": ["'POINT EMPTY'", "'POINT(0 90)'", "'LINESTRING(0 0, 1 1)'"],
    "geography[]": LONLAT_SERIES + ["'{}'", "'{NULL}'", "ARRAY['LINESTRING(0 0, 1 1)']"]}
