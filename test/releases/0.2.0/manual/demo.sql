-- A made-up harbour town in UTM zone 18N (metres), for the demo and the manual's examples.

SET jit = off; -- compiling these small queries would take seconds

-- The same numbers from 0 to 1 on every server.
CREATE FUNCTION pg_temp.chance(VARIADIC keys int[]) RETURNS float8
RETURN (('x' || left(md5(keys::text), 6))::bit(24)::int + 0.5) / 2 ^ 24;

CREATE FUNCTION pg_temp.place(east float8, north float8) RETURNS geometry
RETURN ST_SetSRID(ST_Point(400000 + round(east), 4500000 + round(north)), 32618);

-- Where each series was drawn around: the answer, which a real case does not have.
CREATE TABLE anchors AS
SELECT series, events, pg_temp.place(east, north)::geometry(Point, 32618) AS home
FROM (VALUES (1, 12, 3200, 8100), (2, 9, 8300, 8600), (3, 22, 4100, 3900), (4, 3, 9000, 6000),
             (5, 14, 6800, 9300), (6, 7, 2500, 5200), (7, 16, 5600, 6400))
     AS a(series, events, east, north);

CREATE TABLE incidents (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    series int NOT NULL,
    occurred date NOT NULL,
    geom geometry(Point, 32618)
);

INSERT INTO incidents (series, occurred, geom)
SELECT series, date '2025-01-06' + series + 11 * n,
       ST_Translate(home, round(trip * sin(bearing)), round(trip * cos(bearing)))
FROM anchors, generate_series(1, events) AS n,
     LATERAL (SELECT 450 + 2000 * pg_temp.chance(series, n, 1) ^ 2 AS trip,
                     2 * pi() * pg_temp.chance(series, n, 2) AS bearing) AS journey
ORDER BY series, n;

CREATE TABLE suspects (id int PRIMARY KEY, name text NOT NULL, home geometry(Point, 32618));

INSERT INTO suspects
SELECT n, 'Address ' || n,
       CASE n WHEN 12 THEN (SELECT home FROM anchors WHERE series = 7)
              ELSE pg_temp.place(1000 + 9000 * pg_temp.chance(n, 3),
                                 3000 + 8000 * pg_temp.chance(n, 4)) END
FROM generate_series(1, 20) AS n;

CREATE TABLE jurisdiction AS
SELECT ST_MakeEnvelope(400000, 4500000, 412000, 4512000, 32618)::geometry(Polygon, 32618) AS geom;

CREATE TABLE harbour AS
SELECT ST_Intersection(ST_Buffer(pg_temp.place(10500, 800), 3800), geom)::geometry(Polygon, 32618)
       AS geom
FROM jurisdiction;

-- Blocks of about 400 m, a little out of true, that stop at the water.
CREATE TABLE streets AS
WITH junctions AS (
    SELECT i, j, pg_temp.place(400 * i + 120 * (pg_temp.chance(i, j, 5) - 0.5),
                               400 * j + 120 * (pg_temp.chance(i, j, 6) - 0.5)) AS geom
    FROM generate_series(0, 30) AS i, generate_series(0, 30) AS j
)
SELECT (row_number() OVER (ORDER BY a.i, a.j, b.i))::int AS id,
       ST_MakeLine(a.geom, b.geom)::geometry(LineString, 32618) AS geom
FROM junctions a
CROSS JOIN (VALUES (1, 0), (0, 1)) AS step(i, j)
JOIN junctions b ON (b.i, b.j) = (a.i + step.i, a.j + step.j)
WHERE NOT ST_Intersects(ST_MakeLine(a.geom, b.geom), (SELECT geom FROM harbour));

ALTER TABLE streets ADD name text;

UPDATE streets SET name = CASE
    WHEN ST_XMax(geom) - ST_XMin(geom) > 200
    THEN to_char(round((ST_YMin(geom) - 4500000) / 400) + 1, 'FM99th') || ' Street'
    ELSE (string_to_array('Alder Aspen Beech Birch Cedar Cherry Chestnut Cypress Elder Elm Fir Hawthorn '
                          'Hazel Holly Juniper Larch Laurel Linden Maple Myrtle Oak Olive Pine Poplar '
                          'Rowan Spruce Sycamore Tamarack Walnut Willow Yew', ' ')
         )[round((ST_XMin(geom) - 400000) / 400) + 1] || ' Avenue' END;

CREATE TABLE districts AS
SELECT name, ST_Difference(ST_Envelope(ST_MakeLine(pg_temp.place(west, south), pg_temp.place(east, north))),
                           geom)::geometry(Polygon, 32618) AS geom
FROM harbour, (VALUES ('Old Town', 0, 0, 5000, 7000), ('Harbourside', 5000, 0, 12000, 7000),
                      ('Northfield', 0, 7000, 6200, 12000), ('Highgate', 6200, 7000, 12000, 12000))
              AS d(name, west, south, east, north);

-- Earlier choices are the more common.
CREATE FUNCTION pg_temp.pick(chance float8, choices jsonb) RETURNS jsonb
RETURN choices -> floor(jsonb_array_length(choices) * chance ^ 2)::int;

CREATE FUNCTION pg_temp.premises(chance float8) RETURNS jsonb
RETURN pg_temp.pick(chance, '["house", "flat", "shop", "garage", "pharmacy"]');

-- A year of burglaries that nobody has linked. Offenders 1 to 40 commit several each, near home,
-- mostly at their own hour and by their own method; the rest are single crimes. Offender 1 lives
-- at the suspects' Address 7, and is still active at the end of the year.
CREATE TEMP TABLE drawn AS
WITH offenders AS (
    SELECT who,
           CASE WHEN who = 1 THEN 11 WHEN who <= 40 THEN 3 + who % 5 ELSE 1 END AS crimes,
           CASE who WHEN 1 THEN 292 ELSE floor(365 * pg_temp.chance(who, 10)) END AS first_day,
           CASE who WHEN 1 THEN (SELECT home FROM suspects WHERE id = 7)
                    ELSE pg_temp.place(1200 + 9000 * pg_temp.chance(who, 11),
                                       5200 + 5600 * pg_temp.chance(who, 12)) END AS home
    FROM generate_series(1, 500) AS who
)
SELECT (row_number() OVER (ORDER BY day + hour / 24, who))::int AS id, who,
       ST_Translate(home, round(trip * sin(bearing)), round(trip * cos(bearing))) AS geom,
       date_trunc('hour', timestamp '2025-01-01' + day * interval '1 day' + hour * interval '1 hour')
           + interval '30 minutes' AS occurred,
       floor(5 * pg_temp.chance(who, n, 18) ^ 2) * interval '1 hour' AS unseen,
       jsonb_strip_nulls(jsonb_build_object(
           'premises', pg_temp.premises(habits[1]),
           'entry', pg_temp.pick(habits[2], '[{"door": "front"}, {"door": "rear"},
                        {"window": "rear"}, {"window": "side"}, {"window": "front"}, "roof"]'),
           'tool', CASE WHEN pg_temp.chance(who, n, 19) < 0.7 THEN
                   pg_temp.pick(habits[3], '["screwdriver", "crowbar", "brick", "key", "drill"]') END,
           'taken', pg_temp.pick(habits[4], '[["cash"], ["cash", "jewellery"], ["laptop"],
                        ["tools"], ["bicycle"], ["cash", "medicine"]]'))) AS traits
FROM offenders, generate_series(1, crimes) AS n,
     LATERAL (SELECT first_day + 7 * (n - 1) + floor(5 * pg_temp.chance(who, n, 13)) - 2 AS day,
                     24 * pg_temp.chance(who, 14) + 3 * pg_temp.chance(who, n, 15) AS hour,
                     250 + 800 * pg_temp.chance(who, n, 16) ^ 2 AS trip,
                     2 * pi() * pg_temp.chance(who, n, 17) AS bearing,
                     ARRAY(SELECT CASE WHEN pg_temp.chance(who, n, key, 20) > 0.8
                                       THEN pg_temp.chance(who, n, key, 21)
                                       WHEN who = 1 THEN (ARRAY[0.7, 0.65, 0.95, 0.5])[key]
                                       ELSE pg_temp.chance(who, key, 22) END
                           FROM generate_series(1, 4) AS key) AS habits
              OFFSET 0) AS crime
WHERE day >= 0 AND day + hour / 24 < 365;

CREATE TABLE burglaries (
    id int PRIMARY KEY,
    occurred timestamp NOT NULL, -- the earliest and the latest that it could have happened
    until timestamp NOT NULL,
    traits jsonb,
    geom geometry(Point, 32618)
);

INSERT INTO burglaries
SELECT id, occurred - unseen / 2, occurred + unseen / 2, traits, geom FROM drawn ORDER BY id;

-- Who committed each: the answer again.
CREATE TABLE burglars AS SELECT id AS burglary, who AS offender FROM drawn ORDER BY id;

CREATE TABLE premises AS
SELECT n AS id, pg_temp.premises(pg_temp.chance(n, 23)) #>> '{}' AS kind,
       pg_temp.place(1200 + 9000 * pg_temp.chance(n, 24),
                     5200 + 5600 * pg_temp.chance(n, 25))::geometry(Point, 32618) AS geom
FROM generate_series(1, 400) AS n;

DROP TABLE drawn;
RESET jit;
