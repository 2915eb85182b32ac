CREATE TEMP TABLE places AS
SELECT ST_Point(x, y) AS geom FROM (VALUES (0, 0), (3, 4), (9, 12), (9, 0)) AS v(x, y);

-- By hand: (7 + 7 + 12 + 9) / 4, (5 + 5 + 10 + sqrt(52)) / 4 and (4 + 4 + 8 + 6) / 4.
SELECT mnnd(geom), round(mnnd(geom, 'euclidean')::numeric, 4), mnnd(geom, 'chebyshev') FROM places;

-- The middle of each tied range.
SELECT ST_AsText(cmd(geom)) FROM places;

-- In a convex quadrilateral, the geometric median is where the diagonals cross.
SELECT ST_AsText(cmd('{POINT(0 0):POINT(4 0):POINT(6 6):POINT(0 4)}'::geometry[], 'euclidean'), 6);

-- An event that outweighs all others is the centre.
SELECT ST_AsText(cmd(array_agg(geom), 'euclidean', array_agg(1 + 3 * (ST_Y(geom) = 12)::int)), 6)
FROM places;

SELECT mnnd(geom), cmd(geom) FROM places WHERE false;
