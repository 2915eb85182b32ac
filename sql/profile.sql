CREATE TEMP TABLE series AS SELECT '{POINT(0 0):POINT(10 0):POINT(10 20)}'::geometry[] AS e;

-- Nearest neighbours are 10, 10 and 20 away, so b is 20 / 3 and the margin 1.25 b.
SELECT round(geoprof_buffer(e)::numeric, 4) AS b, ST_AsText(geoprof_area(e), 3) AS area,
       ST_AsText(geoprof_area(e, 0)) AS rossmos_area
FROM series;

-- Published values of the curve for b = 5: 0.097 and 0.116, then 0.470 and 0.521.
SELECT f, g, round(ST_Value(r, ST_Point(3, 0))::numeric, 3) AS at_3,
       round(ST_Value(r, ST_Point(2, 2))::numeric, 3) AS at_4
FROM (VALUES (1.2, 1.2), (0.33, 0.666666)) AS v(f, g),
     geoprof_surface(ARRAY[ST_Point(0, 0)], 5, f, g, scale => 'raw', cell_size => 1,
                     area => ST_MakeEnvelope(-5.5, -5.5, 5.5, 5.5)) AS r;

-- The fewest whole cells from the upper left corner; cell_size wins over cells.
SELECT upperleftx, upperlefty, width, height, scalex, scaley, numbands,
       ST_BandPixelType(r), ST_BandNoDataValue(r)
FROM series, geoprof_surface(e, area => ST_MakeEnvelope(0, 0, 10, 21), cell_size => 2, cells => 9) AS r,
     ST_MetaData(r);

SELECT geoprof_surface(e, b => 0) FROM series;
SELECT geoprof_surface(e, f => 51) FROM series;
SELECT geoprof_surface(e, metric => 'taxicab') FROM series;
SELECT geoprof_surface(e, area => ST_Point(1, 1)) FROM series;
SELECT geoprof_surface(e, cells => 64000001) FROM series;
SELECT geoprof_surface(e, cell_size => 0.0001) FROM series;
