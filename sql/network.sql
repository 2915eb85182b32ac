-- Two banks 100 apart, and one bridge at x = 900.
CREATE TEMP TABLE banks AS
SELECT unnest(ARRAY['LINESTRING(0 50, 900 50, 1000 50)', 'LINESTRING(0 150, 900 150, 1000 150)',
                    'LINESTRING(900 50, 900 150)']::geometry[]) AS geom;

-- Along the bank 300 + 10, and over the bridge 800 + 100 + 800.
SELECT origin, destination, round(distance) AS distance
FROM geoprof_network_distances(ARRAY[ST_Point(100, 50)],
                               ARRAY[ST_Point(400, 40), NULL, ST_Point(100, 150)], 'TABLE banks');

-- With f = 1, a raw score beyond b is one over the distance.
SELECT round(1 / ST_Value(surface, ST_Point(400, 50))) AS near_bank,
       round(1 / ST_Value(surface, ST_Point(400, 150))) AS far_bank
FROM geoprof_network_surface(ARRAY[ST_Point(100, 50)], 'TABLE banks', b => 60, f => 1,
                             area => ST_MakeEnvelope(50, 0, 950, 200), cell_size => 100,
                             scale => 'raw') AS surface;

-- One-way streets: there is no way back.
SELECT origin, destination, round(distance) AS distance
FROM geoprof_network_distances(ARRAY[ST_Point(100, 50), ST_Point(100, 150)],
                               ARRAY[ST_Point(950, 150), ST_Point(950, 50)],
                               'SELECT geom, ST_Length(geom) / 10 AS cost, -1 AS reverse_cost
                                FROM banks');

SELECT geoprof_network_surface(ARRAY[ST_Point(100, 50)], 'SELECT geom AS way FROM banks', 60);
SELECT geoprof_network_surface(ARRAY[ST_Point(100, 5000)], 'TABLE banks', 60);
