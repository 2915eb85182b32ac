\echo Use "CREATE EXTENSION geoprof CASCADE" to load this file. \quit

-- This script runs as a superuser, and looks in geoprof's schema before PostGIS's. A type planted
-- there under a PostGIS name would end up in the signatures of C functions.
DO $$
BEGIN
    IF EXISTS (
        SELECT FROM pg_catalog.pg_type t
        WHERE t.oid OPERATOR(pg_catalog.=) ANY (
                  ARRAY['geometry', 'geography', 'raster']::pg_catalog.regtype[]::pg_catalog.oid[])
          AND NOT EXISTS (
              SELECT FROM pg_catalog.pg_extension e
              WHERE e.extname OPERATOR(pg_catalog.=) 'postgis'
                AND e.extnamespace OPERATOR(pg_catalog.=) t.typnamespace))
    THEN
        RAISE 'geoprof''s schema has its own type named geometry, geography or raster'
            USING ERRCODE = 'duplicate_object',
                  HINT = 'Rename that type or table, or install geoprof in another schema.';
    END IF;
END
$$;

-- Procedures that the other parts call, and that the last part drops. An upgrade replays every part,
-- so each must also run where its objects exist already.

-- Defines a composite type, unless an earlier version of geoprof did.
CREATE PROCEDURE geoprof_define_type(name text, description text, fields text)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM pg_catalog.pg_depend d, pg_catalog.pg_extension e
        WHERE d.classid OPERATOR(pg_catalog.=) 'pg_catalog.pg_type'::pg_catalog.regclass::pg_catalog.oid
          AND d.objid OPERATOR(pg_catalog.=) pg_catalog.to_regtype(name)::pg_catalog.oid
          AND d.refobjid OPERATOR(pg_catalog.=) e.oid AND d.deptype OPERATOR(pg_catalog.=) 'e'
          AND e.extname OPERATOR(pg_catalog.=) 'geoprof')
    THEN
        EXECUTE pg_catalog.format('CREATE TYPE %I AS (%s)', name, fields);
    END IF;
    EXECUTE pg_catalog.format('COMMENT ON TYPE %I IS %L', name, description);
END
$$;

-- Defines an aggregate over each type of event, with each list of further arguments. Its last step is
-- geoprof_NAME_final. A geoprof_event has its own weight, and so takes no argument of that name.
CREATE PROCEDURE geoprof_define_aggregates(name text, description text, settings text[])
LANGUAGE plpgsql AS $$
DECLARE
    signature text;
BEGIN
    FOR signature IN
        SELECT DISTINCT pg_catalog.format('%s(geom %s%s)', name, type, pg_catalog.replace(more, dropped, ''::text))
        FROM pg_catalog.unnest(settings) AS more,
             (VALUES ('geometry', ''), ('geography', ''), ('geoprof_event', ', weight float8')) AS types(type, dropped)
        ORDER BY 1
    LOOP
        EXECUTE pg_catalog.format(
            'CREATE AGGREGATE %1$s (
                sfunc = %2$s, stype = internal, sspace = 2048, finalfunc = geoprof_%3$s_final,
                parallel = safe, combinefunc = geoprof_collect_combine,
                serialfunc = geoprof_collect_serialize, deserialfunc = geoprof_collect_deserialize);
             COMMENT ON AGGREGATE %1$s IS %4$L',
            signature,
            CASE WHEN signature OPERATOR(pg_catalog.~) 'weight' THEN 'geoprof_collect_weighted'
                 ELSE 'geoprof_collect' END,
            pg_catalog.replace(name, 'geoprof_', ''), description);
    END LOOP;
END
$$;

-- The statements behind geoprof_define_forms, for one form: `events` is geography or geoprof_event.
CREATE FUNCTION geoprof_form_sql(name text, description text, events text, options text, result text)
RETURNS text LANGUAGE sql STRICT SET search_path = pg_catalog, pg_temp AS $$
    WITH plain AS (
        SELECT p.*, format('%s.%I', p.pronamespace::regnamespace, p.proname) AS qualified,
               events = 'geoprof_event' AS is_new,
               'decay' = ANY (p.proargnames) OR options ~ '\mmodel\M' AS has_model
        FROM pg_proc p
        JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
        JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'geoprof'
        WHERE p.proname = name AND p.prokind = 'f'
          AND (SELECT bool_or(typname = '_geometry') AND bool_and(typname !~ '^_geoprof')
               FROM pg_type t WHERE t.oid = ANY (p.proargtypes))
    ), given AS (
        SELECT a.*, t.typname = '_geometry' AS is_array, pg_get_function_arg_default(plain.oid, a.place::int) AS value,
               a.place = min(a.place) FILTER (WHERE t.typname = '_geometry') OVER () AS is_first_array
        FROM plain, unnest(proargnames[:pronargs], proargtypes::oid[]) WITH ORDINALITY AS a(argument, type, place)
        JOIN pg_type t ON t.oid = a.type
    ), derived AS (
        SELECT place, argument,
               CASE WHEN NOT is_array THEN format_type(type, NULL)
                    WHEN argument = 'events' THEN events || '[]' ELSE 'geoprof_place[]' END AS type,
               -- A call that left the array out would fit both forms. And beside a model, it
               -- matters whether f and g were given.
               CASE WHEN is_first_array OR value IS NULL THEN NULL
                    WHEN is_array OR is_new AND has_model AND argument IN ('f', 'g', 'combine') THEN 'NULL'
                    ELSE value END AS value
        FROM given, plain WHERE NOT (is_new AND argument IN ('weights', 'labels'))
    )
    SELECT format(
        'COMMENT ON FUNCTION %1$s IS %2$L;
         CREATE FUNCTION %3$s(%4$s) RETURNS %6$s AS %7$L, %8$L LANGUAGE c %9$s;
         COMMENT ON FUNCTION %3$s(%5$s) IS %2$L',
        oid::regprocedure, description, qualified,
        concat_ws(', ', (SELECT string_agg(concat(quote_ident(argument), ' ', type, ' DEFAULT ' || value), ', ' ORDER BY place)
                         FROM derived), nullif(options, '')),
        concat_ws(', ', (SELECT string_agg(type, ', ' ORDER BY place) FROM derived),
                  nullif(regexp_replace(options, ' DEFAULT [^,]*', '', 'g'), '')),
        coalesce(nullif(result, ''), pg_get_function_result(oid)), probin, prosrc,
        concat_ws(' ', CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
                  CASE proparallel WHEN 's' THEN 'PARALLEL SAFE' END, 'COST ' || procost,
                  'ROWS ' || nullif(prorows, 0), 'SUPPORT ' || nullif(prosupport::oid, 0)::regproc))
    FROM plain
$$;

-- Describes the one function of this name that takes a geometry[], and derives its other forms.
-- One takes geoprof_event[] and geoprof_place[], with no weights or labels; it has `options` too, and
-- perhaps another `result`. The other, if asked for, takes geography[].
CREATE PROCEDURE geoprof_define_forms(
    name text, description text, options text DEFAULT '', result text DEFAULT '',
    geography boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    IF geography THEN
        EXECUTE geoprof_form_sql(name, description, 'geography'::text, ''::text, ''::text);
    END IF;
    EXECUTE geoprof_form_sql(name, description, 'geoprof_event'::text, options, result);
END
$$;
-- Events and places that carry their own ids, times, weights and traits.

CALL geoprof_define_type('geoprof_event', 'something that happened: where, when and how', $$
    geom geometry, id text, occurred timestamp, until timestamp, weight float8, traits jsonb
$$);
CALL geoprof_define_type('geoprof_place', 'an address, a target, a street or a district', $$
    geom geometry, id text, label text, since timestamp, until timestamp, weight float8, traits jsonb
$$);

-- Times are "any", since no one type takes a date, a timestamp and a timestamptz rightly.
DO $do$
DECLARE
    place text;
    made text;
    fields text;
BEGIN
    FOREACH place IN ARRAY ARRAY['geometry', 'geography'] LOOP
        FOR made, fields IN VALUES ('event', 'occurred'), ('place', 'label text DEFAULT NULL, since') LOOP
            EXECUTE pg_catalog.format($$
                CREATE FUNCTION geoprof_%1$s(
                    geom %2$s, id anycompatible DEFAULT NULL::text, %3$s "any" DEFAULT NULL::timestamp,
                    until "any" DEFAULT NULL::timestamp, weight float8 DEFAULT 1, traits jsonb DEFAULT NULL)
                RETURNS geoprof_%1$s AS 'MODULE_PATHNAME', 'geoprof_construct'
                LANGUAGE c STABLE PARALLEL SAFE COST 5;
                COMMENT ON FUNCTION geoprof_%1$s(%2$s, anycompatible, %4$s "any", "any", float8, jsonb)
                IS 'one %1$s with its id, times, weight and traits';

                CREATE FUNCTION geoprof_as_%1$s(geom %2$s)
                RETURNS geoprof_%1$s AS 'MODULE_PATHNAME', 'geoprof_construct'
                LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5;
                COMMENT ON FUNCTION geoprof_as_%1$s(%2$s) IS 'internal: the cast to geoprof_%1$s';
                DROP CAST IF EXISTS (%2$s AS geoprof_%1$s);
                CREATE CAST (%2$s AS geoprof_%1$s) WITH FUNCTION geoprof_as_%1$s(%2$s) AS IMPLICIT
            $$, made, place, fields, CASE made WHEN 'place' THEN 'text,' END);
        END LOOP;
    END LOOP;
END
$do$;
-- Every aggregate over events collects them in the same state, and differs only in its last step.

CREATE FUNCTION geoprof_collect(internal, "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_serialize(internal) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_deserialize(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_collect(internal, "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, text)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_combine IS 'internal: joins two collections of events';
COMMENT ON FUNCTION geoprof_collect_serialize IS 'internal: sends collected events to the leader';
COMMENT ON FUNCTION geoprof_collect_deserialize IS 'internal: receives collected events';
-- The profile, and the buffer and area that it takes by default.

CREATE FUNCTION geoprof_surface(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL, combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_surface',
    'the geographic profile of a series: the higher a cell scores, the sooner to search it',
    geography => true);

CREATE FUNCTION geoprof_surface_final(internal) RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface_final IS 'internal: ends the geoprof_surface aggregates';

CALL geoprof_define_aggregates(
    'geoprof_surface', 'the geographic profile of a group of events', ARRAY[
        '', ', b float8', ', b float8, f float8, g float8',
        ', b float8, f float8, g float8, weight float8',
        ', b float8, f float8, g float8, weight float8, metric text']);

CREATE FUNCTION geoprof_buffer(events geometry[], metric text DEFAULT NULL)
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_buffer',
    'the default b, in metres: half the mean distance from each site to the nearest other');

CREATE FUNCTION geoprof_area(
    events geometry[], b float8 DEFAULT NULL, metric text DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_area',
    'the rectangle that a profile covers by default');

-- The mean nearest-neighbour distance and the centre of minimum distance.

CREATE FUNCTION mnnd(
    events geometry[], metric text DEFAULT NULL, distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'mnnd',
    'the mean distance from each event to its nearest other event, in metres',
    geography => true);

CREATE FUNCTION geoprof_mnnd_final(internal) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mnnd_final IS 'internal: ends the mnnd aggregates';

CREATE FUNCTION cmd(
    events geometry[], metric text DEFAULT NULL, weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'cmd',
    'the centre of minimum distance: the point of least total distance to the events',
    geography => true);

CREATE FUNCTION geoprof_cmd_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_cmd_final IS 'internal: ends the cmd aggregates';

CALL geoprof_define_aggregates(
    'mnnd', 'the mean nearest-neighbour distance of a group of events, in metres',
    ARRAY['', ', metric text']);
CALL geoprof_define_aggregates(
    'cmd', 'the centre of minimum distance of a group of events', ARRAY['', ', metric text']);
CREATE FUNCTION geoprof_clean(events geometry[]) RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_clean',
    'the events, with failed geocodes, strays and impossible coordinates set to NULL',
    result => 'geoprof_event[]');

-- A surface's cells as rows.

CREATE FUNCTION geoprof_reader_rows(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_reader_rows IS 'internal: tells the planner how many rows to expect';

CALL geoprof_define_type('geoprof_cell', 'a row of geoprof_grid', $$
    id int, grid_col int, grid_row int, score float8, hit_score float8, geom geometry(Polygon)
$$);

CREATE FUNCTION geoprof_grid(surface raster, top float8 DEFAULT 1)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_grid(raster, float8)
IS 'the cells of a surface as polygons, with their scores and hit scores';

CREATE FUNCTION geoprof_grid(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME', 'geoprof_grid_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 SUPPORT geoprof_reader_rows;

CALL geoprof_define_forms(
    'geoprof_grid',
    'the cells of a series'' profile as polygons, with their scores and hit scores',
    geography => true);

-- Zones: the best cells of a surface, as polygons.

CALL geoprof_define_type('geoprof_zone', 'a row of geoprof_zones', $$
    id int, name text, level float8, cells int, area float8, area_share float8, score_share float8,
    barycenter geometry(Point), geom geometry(MultiPolygon)
$$);

CREATE FUNCTION geoprof_zones(
    surface raster, levels float8[] DEFAULT NULL, rule text DEFAULT 'area',
    nested boolean DEFAULT false)
RETURNS SETOF geoprof_zone AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_zones IS 'the areas of a surface to search first, best first';

CREATE FUNCTION red_zone(surface raster, level float8 DEFAULT NULL, rule text DEFAULT 'minmax')
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION red_zone(raster, float8, text)
IS 'one zone of a surface: by default the top 5% of its range of scores, which is no probability';

CREATE FUNCTION red_zone(
    events geometry[], level float8 DEFAULT NULL, rule text DEFAULT 'minmax',
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'red_zone',
    'one zone of a series'' profile: by default the top 5% of its range of scores',
    geography => true);

CREATE FUNCTION geoprof_red_zone_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_red_zone_final IS 'internal: ends the red_zone aggregates';

CALL geoprof_define_aggregates(
    'red_zone', 'the red zone of a group of events',
    ARRAY['', ', level float8', ', level float8, b float8, f float8, g float8']);
-- Hit scores of places, and the peaks of a surface.

CREATE FUNCTION geoprof_hit_score(surface raster, place geometry) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_hit_score
IS 'the share of the area that is searched, best first, until a place is found; lower is better';

CALL geoprof_define_type('geoprof_ranked_place', 'a row of geoprof_rank', $$
    ordinal int, rank int, score float8, hit_score float8, search_area float8, inside boolean
$$);

CREATE FUNCTION geoprof_rank(surface raster, places geometry[])
RETURNS SETOF geoprof_ranked_place AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

CALL geoprof_define_type('geoprof_place_rank', 'a row of geoprof_rank', $$
    ordinal int, id text, label text, rank int, score float8, hit_score float8, search_area float8,
    inside boolean
$$);
CALL geoprof_define_forms(
    'geoprof_rank',
    'places in the order in which a surface would search them',
    result => 'SETOF geoprof_place_rank');

CALL geoprof_define_type('geoprof_evaluation', 'the result of geoprof_evaluate', $$
    hit_score float8, search_area float8, error_distance float8, inside boolean
$$);

CREATE FUNCTION geoprof_evaluate(surface raster, anchor geometry) RETURNS geoprof_evaluation
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_evaluate IS 'how well a surface found a known anchor point';

CREATE FUNCTION geoprof_gini(surface raster, anchors geometry[]) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_gini
IS 'how well a surface found several known anchors: 1 is perfect, 0 is a random search';

CREATE FUNCTION geoprof_peak(surface raster) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_peak IS 'the centre of the best cell of a surface';

CALL geoprof_define_type('geoprof_local_peak', 'a row of geoprof_peaks', $$
    rank int, score float8, hit_score float8, geom geometry(Point)
$$);

CREATE FUNCTION geoprof_peaks(surface raster, n int DEFAULT 5)
RETURNS SETOF geoprof_local_peak AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_peaks IS 'the highest local maxima of a surface';
-- Masks, priors and scales: from one raster to another on the same grid.

CREATE FUNCTION geoprof_mask(
    surface raster, keep geometry DEFAULT NULL, exclude geometry DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_mask
IS 'a surface without the cells whose centre is outside keep or inside exclude';

CREATE FUNCTION geoprof_weight(surface raster, prior raster)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, raster)
IS 'a surface multiplied by a prior on any grid, such as population density';

CREATE FUNCTION geoprof_weight(
    surface raster, places geometry[], factors float8[], otherwise float8 DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME', 'geoprof_weight_by_places'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, geometry[], float8[], float8)
IS 'a surface multiplied by a factor for each place, such as a kind of land use';

CREATE FUNCTION geoprof_weight(surface raster, places geoprof_place[])
RETURNS raster AS 'MODULE_PATHNAME', 'geoprof_weight_by_counts'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, geoprof_place[])
IS 'a surface multiplied by the density of counts at places, such as the residents of wards';

CREATE FUNCTION geoprof_rescale(surface raster, scale text)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_rescale
IS 'a surface on another scale: relative, minmax, share or hit_score';
-- The data check.

CREATE FUNCTION geoprof_check(events geometry[])
RETURNS TABLE (severity text, code text, ordinal int, message text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 3;

CALL geoprof_define_type('geoprof_finding', 'a row of geoprof_check', $$
    severity text, code text, ordinal int, id text, message text
$$);
CALL geoprof_define_forms(
    'geoprof_check',
    'what is wrong with a series and what to do about it; never raises on bad events',
    result => 'SETOF geoprof_finding');
-- The descriptive statistics of a series.

CREATE FUNCTION geoprof_mean_center(events geometry[], weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_mean_center',
    'the mean centre: the point of least total squared distance to the events');

CREATE FUNCTION geoprof_mean_center_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mean_center_final IS 'internal: ends the geoprof_mean_center aggregate';

CALL geoprof_define_aggregates(
    'geoprof_mean_center', 'the mean centre of a group of events', ARRAY['']);

CALL geoprof_define_type('geoprof_centrography_row', 'the result of geoprof_centrography', $$
    events int, sites int,
    mean_center geometry(Point), median_center geometry(Point), cmd geometry(Point),
    standard_distance float8, ellipse geometry(Polygon), circle geometry(Polygon),
    mnnd float8, nn_index float8, nn_z float8,
    semi_major float8, semi_minor float8, azimuth float8, radius float8
$$);

CREATE FUNCTION geoprof_centrography(
    events geometry[], weights float8[] DEFAULT NULL, area geometry DEFAULT NULL)
RETURNS geoprof_centrography_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

CALL geoprof_define_forms(
    'geoprof_centrography',
    'the centres, spread and spacing of a series, in straight-line metres');
-- Tests of a series against chance.

CREATE FUNCTION geoprof_score_at(
    events geometry[], place geometry, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    combine text DEFAULT 'sum')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

CALL geoprof_define_forms(
    'geoprof_score_at',
    'the raw score of a model at one point',
    options => 'model jsonb DEFAULT NULL');

CREATE FUNCTION geoprof_significance(
    events geometry[], anchor geometry DEFAULT NULL, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    runs int DEFAULT 999, seed bigint DEFAULT 0)
RETURNS TABLE (statistic text, observed float8, null_mean float8, null_sd float8, z float8,
               percentile float8, p_value float8, samples float8[])
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 5;

CALL geoprof_define_type('geoprof_chance_test', 'a row of geoprof_significance', $$
    statistic text, observed float8, null_mean float8, null_sd float8, z float8,
    percentile float8, p_value float8, samples float8[]
$$);
CALL geoprof_define_forms(
    'geoprof_significance',
    'Monte Carlo tests of a series against random ones, from a background or from uniform ground',
    options => 'model jsonb DEFAULT NULL, background geoprof_event[] DEFAULT NULL',
    result => 'SETOF geoprof_chance_test');
CREATE FUNCTION geoprof_simulate(
    anchor geometry, n int, b float8, seed bigint DEFAULT 0, shape float8 DEFAULT 3,
    pattern text DEFAULT 'bulls_eye', second_anchor geometry DEFAULT NULL)
RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

COMMENT ON FUNCTION geoprof_simulate IS
    'a random series of n events around a known anchor: bulls_eye, uniform, bimodal or teardrop';
CALL geoprof_define_type('geoprof_sensitivity_row', 'one zone of one profile tried by geoprof_sensitivity', $$
    events int, factor float8, b float8, zone text, cells int, area float8,
    barycenter geometry(Point), error_distance float8, hit_score float8
$$);

CREATE FUNCTION geoprof_sensitivity(
    events geometry[], anchor geometry DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    factors float8[] DEFAULT '{0.6,0.8,0.9,1,1.1,1.2,1.4}', from_event int DEFAULT NULL)
RETURNS SETOF geoprof_sensitivity_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 21;

CALL geoprof_define_forms(
    'geoprof_sensitivity',
    'how the red, yellow and green zones move as b is scaled, and as the series grows');
CREATE FUNCTION geoprof_jackknife(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS TABLE (ordinal int, peak_shift float8, overlap float8)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 25;

CALL geoprof_define_type('geoprof_influence', 'a row of geoprof_jackknife', $$
    ordinal int, id text, peak_shift float8, overlap float8
$$);
CALL geoprof_define_forms(
    'geoprof_jackknife',
    'for each event, how far the peak moves without it and how much of the best zone stays',
    options => 'model jsonb DEFAULT NULL', result => 'SETOF geoprof_influence');

CREATE FUNCTION geoprof_stability(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    level float8 DEFAULT NULL, rule text DEFAULT 'area')
RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_stability',
    'for each cell, the share of the leave-one-out profiles whose zone holds it',
    options => 'model jsonb DEFAULT NULL');
CREATE FUNCTION geoprof_outliers(
    events geometry[], trees int DEFAULT 100, threshold float8 DEFAULT 0.6, seed bigint DEFAULT 0)
RETURNS TABLE (ordinal int, score float8, is_outlier boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 25;

CALL geoprof_define_type('geoprof_outlier', 'a row of geoprof_outliers', $$
    ordinal int, id text, score float8, is_outlier boolean
$$);
CALL geoprof_define_forms(
    'geoprof_outliers',
    'how isolated each event is from its series, by an isolation forest',
    result => 'SETOF geoprof_outlier');
-- Decay curves, for the `decay` of geoprof_surface.

CREATE FUNCTION geoprof_decay_at(decay jsonb, distance float8)
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_decay_at IS 'the value of a decay curve at a distance in metres';

CREATE FUNCTION geoprof_fit_decay(distances float8[], kind text DEFAULT NULL)
RETURNS jsonb AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_fit_decay
IS 'the decay curve under which these journey distances are likeliest';
-- Probability surfaces for the anchor and the next event, and their calibration.

CREATE FUNCTION geoprof_bayes(
    events geometry[], model jsonb DEFAULT NULL, weights float8[] DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_bayes',
    'the probability density of the anchor of a series',
    options => 'journeys geometry[] DEFAULT NULL');

CREATE FUNCTION geoprof_forecast(
    events geometry[], model jsonb DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_forecast',
    'the probability density of the next event of a series');

CREATE FUNCTION geoprof_calibrate_add(state internal, events geometry[], anchor geometry)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_add(internal, geometry[], geometry)
IS 'internal: adds a series to geoprof_calibrate';

CREATE FUNCTION geoprof_calibrate_add(
    state internal, events geoprof_event[], anchor geometry)
RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_add(internal, geoprof_event[], geometry)
IS 'internal: adds a series to geoprof_calibrate';

CREATE FUNCTION geoprof_calibrate_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_calibrate_final IS 'internal: ends geoprof_calibrate';

CREATE AGGREGATE geoprof_calibrate(events geometry[], anchor geometry) (
    SFUNC = geoprof_calibrate_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geometry[], geometry)
IS 'a model for geoprof_bayes and geoprof_forecast, learnt from solved series, one a row';

CREATE AGGREGATE geoprof_calibrate(events geoprof_event[], anchor geometry) (
    SFUNC = geoprof_calibrate_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geoprof_event[], geometry)
IS 'a model for geoprof_bayes and geoprof_forecast, learnt from solved series, one a row';
-- Series with an unknown number of sources.

CREATE FUNCTION geoprof_mixture(
    events geometry[], sigma float8 DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    seed bigint DEFAULT 0)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_mixture',
    'the probability density of the sources of a series, however many there are',
    options => 'background geoprof_event[] DEFAULT NULL');

CALL geoprof_define_type('geoprof_source', 'a row of geoprof_sources', $$
    ordinal int, source int, probability float8, geom geometry(Point)
$$);

CREATE FUNCTION geoprof_sources(events geometry[], sigma float8 DEFAULT NULL, seed bigint DEFAULT 0)
RETURNS SETOF geoprof_source
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 30;

CALL geoprof_define_type('geoprof_event_source', 'a row of geoprof_sources', $$
    ordinal int, id text, source int, probability float8, geom geometry(Point)
$$);
CALL geoprof_define_forms(
    'geoprof_sources',
    'for each event, its likeliest source, how sure that is, and where the source lies',
    options => 'background geoprof_event[] DEFAULT NULL', result => 'SETOF geoprof_event_source');
-- Offender types, and the back-test.

CREATE FUNCTION geoprof_calibrate_types_add(
    state internal, events geoprof_event[], anchor geometry, type text)
RETURNS internal AS 'MODULE_PATHNAME', 'geoprof_calibrate_add'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_types_add
IS 'internal: adds a series and its type to geoprof_calibrate';

CREATE AGGREGATE geoprof_calibrate(events geoprof_event[], anchor geometry, type text) (
    SFUNC = geoprof_calibrate_types_add, STYPE = internal, SSPACE = 2000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geoprof_event[], geometry, text)
IS 'a model that tells types of offender apart and has settings for each, learnt from solved series';

CALL geoprof_define_type(
    'geoprof_type_row', 'a row of geoprof_classify', 'type text, probability float8');

CREATE FUNCTION geoprof_classify(events geoprof_event[], model jsonb)
RETURNS SETOF geoprof_type_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000 ROWS 3;

COMMENT ON FUNCTION geoprof_classify
IS 'the probability that a series belongs to each type of offender, likeliest first';

CALL geoprof_define_type(
    'geoprof_backtest_row', 'a row of geoprof_backtest',
    'method text, series int, search_area float8, ratio float8, ratio_low float8, ratio_high float8,
     in_50 float8, in_90 float8');

CREATE FUNCTION geoprof_backtest(
    source text, folds int DEFAULT 4, seed bigint DEFAULT 0, methods text[] DEFAULT NULL,
    area geometry DEFAULT NULL, b float8 DEFAULT NULL, min_sites int DEFAULT 1, separation float8 DEFAULT 0)
RETURNS SETOF geoprof_backtest_row
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000 ROWS 7;

COMMENT ON FUNCTION geoprof_backtest
IS 'how well each method finds the anchors of solved series, cross-validated';
-- Finds series among incidents, and the places where they may go next.

CREATE FUNCTION geoprof_similarity(a jsonb, b jsonb, method text DEFAULT 'jaccard')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 50;

COMMENT ON FUNCTION geoprof_similarity IS 'how alike two sets of traits are, from 0 to 1';

CREATE FUNCTION geoprof_calibrate_links_add(
    state internal, event geoprof_event, series "any")
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_calibrate_links_add
IS 'internal: adds a crime to geoprof_calibrate_links';

CREATE FUNCTION geoprof_calibrate_links_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_calibrate_links_final IS 'internal: ends geoprof_calibrate_links';

CREATE AGGREGATE geoprof_calibrate_links(event geoprof_event, series "any") (
    SFUNC = geoprof_calibrate_links_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_links_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate_links(geoprof_event, "any")
IS 'a model for geoprof_candidates and geoprof_link, learnt from solved crimes, one a row';

CALL geoprof_define_type('geoprof_candidate', 'a row of geoprof_candidates', $$
    ordinal int, id text, rank int, evidence float8, distance float8, days float8, similarity float8
$$);

CREATE FUNCTION geoprof_candidates(
    events geoprof_event[], pool geoprof_event[], model jsonb DEFAULT NULL, top int DEFAULT 50)
RETURNS SETOF geoprof_candidate
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 50;

COMMENT ON FUNCTION geoprof_candidates
IS 'the incidents of a pool that most likely belong to a series, best first';

CALL geoprof_define_type('geoprof_proposed_link', 'a row of geoprof_link', $$
    ordinal int, id text, series text, evidence float8
$$);

CREATE FUNCTION geoprof_link(
    events geoprof_event[], model jsonb DEFAULT NULL, threshold float8 DEFAULT NULL)
RETURNS SETOF geoprof_proposed_link
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_link IS 'for each incident, the series that it may belong to';

CALL geoprof_define_type('geoprof_target', 'a row of geoprof_targets', $$
    ordinal int, id text, label text, rank int, score float8, similarity float8
$$);

CREATE FUNCTION geoprof_targets(
    events geoprof_event[], places geoprof_place[], model jsonb DEFAULT NULL)
RETURNS SETOF geoprof_target
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_targets
IS 'places in order of their chance of being next, by the forecast and their likeness to the sites';
-- When events happen.

CALL geoprof_define_type('geoprof_hour_share', 'a row of geoprof_when', $$
    weekday int, hour int, share float8
$$);

CREATE FUNCTION geoprof_when(events geoprof_event[]) RETURNS SETOF geoprof_hour_share
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 168;
COMMENT ON FUNCTION geoprof_when IS 'the share of the events in each hour of the week';

CALL geoprof_define_type('geoprof_date_window', 'a row of geoprof_next_date', $$
    level float8, earliest timestamp, latest timestamp
$$);

CREATE FUNCTION geoprof_next_date(
    events geoprof_event[], levels float8[] DEFAULT '{0.5, 0.9}', after "any" DEFAULT NULL::timestamp)
RETURNS SETOF geoprof_date_window
AS 'MODULE_PATHNAME' LANGUAGE c STABLE PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION geoprof_next_date
IS 'the windows of time that hold the next event with given probabilities, if the series goes on';

CALL geoprof_define_type('geoprof_knox_cell', 'a row of geoprof_near_repeat', $$
    distance_from float8, distance_to float8, days_from float8, days_to float8,
    observed bigint, expected float8, ratio float8, p_value float8
$$);

CREATE FUNCTION geoprof_near_repeat(
    events geoprof_event[], distances float8[], days float8[], runs int DEFAULT 999,
    seed bigint DEFAULT 0)
RETURNS SETOF geoprof_knox_cell
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 16;
COMMENT ON FUNCTION geoprof_near_repeat
IS 'Knox''s table: the pairs of events in bands of distance and time, against chance';
-- People ranked by their addresses.

CALL geoprof_define_type('geoprof_suspect', 'a row of geoprof_suspects', $$
    id text, rank int, label text, score float8, search_area float8, distance float8, geom geometry,
    ordinal int
$$);

CREATE FUNCTION geoprof_suspects(
    events geoprof_event[], places geoprof_place[], model jsonb DEFAULT '{"kind": "bayes"}',
    journeys geometry[] DEFAULT NULL)
RETURNS SETOF geoprof_suspect
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 200;
COMMENT ON FUNCTION geoprof_suspects
IS 'people in the order in which to check them, by a model''s scores at their addresses';
-- Both functions run a query of the caller's, which may read any table and call any function. So,
-- like query_to_xml, they are VOLATILE and PARALLEL UNSAFE, and set no search_path.

CREATE FUNCTION geoprof_network_surface(
    events geometry[], streets text,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster
AS 'MODULE_PATHNAME', 'geoprof_network_surface'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

CALL geoprof_define_forms(
    'geoprof_network_surface',
    'The geographic profile of a series, with distance along the streets that a query returns');

CREATE FUNCTION geoprof_network_distances(origins geometry[], destinations geometry[], streets text)
RETURNS TABLE (origin int, destination int, distance float8)
AS 'MODULE_PATHNAME', 'geoprof_network_distances'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

CALL geoprof_define_type('geoprof_network_distance', 'the distance along streets from one place to another', $$
    origin int, destination int, distance float8, origin_id text, destination_id text
$$);

-- `streets` is varchar here, so that a call with nothing but untyped literals picks the form above.
CREATE FUNCTION geoprof_network_distances(
    origins geoprof_place[], destinations geoprof_place[], streets varchar)
RETURNS SETOF geoprof_network_distance
AS 'MODULE_PATHNAME' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_network_distances(geometry[], geometry[], text)
IS 'the distance along streets from each origin to each destination that it can reach';
COMMENT ON FUNCTION geoprof_network_distances(geoprof_place[], geoprof_place[], varchar)
IS 'the distance along streets from each origin to each destination that it can reach';
-- The scheduled job. It has no search_path of its own: `source` and `model` use the caller's.

CREATE FUNCTION geoprof_refresh(
    target text, source text, model text DEFAULT NULL, levels float8[] DEFAULT NULL,
    rule text DEFAULT 'area', min_sites int DEFAULT 5, force boolean DEFAULT false,
    OUT computed int, OUT unchanged int, OUT removed int, OUT failed int)
AS 'MODULE_PATHNAME', 'geoprof_refresh' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_refresh(text, text, text, float8[], text, int, boolean) IS
'Keeps a profile and zones for every series of a query in tables, computing and logging only what changed.';
-- Layer styles for QGIS.

CREATE FUNCTION geoprof_qgis_style(layer text) RETURNS text
AS 'MODULE_PATHNAME', 'geoprof_qgis_style' LANGUAGE c IMMUTABLE PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_qgis_style(text) IS
'a QGIS style (QML) for a kind of result, such as zones, surface, addresses or series';
-- A map, and a page about a series, that need nothing but a browser.

CREATE FUNCTION geoprof_svg(
    surface raster, events geometry[] DEFAULT NULL, places geometry[] DEFAULT NULL,
    labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

CALL geoprof_define_forms(
    'geoprof_svg',
    'a surface as an SVG map, with events, places and streets');

CREATE FUNCTION geoprof_report(
    events geometry[], title text DEFAULT NULL, surface raster DEFAULT NULL,
    places geometry[] DEFAULT NULL, labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_report(
    geometry[], text, raster, geometry[], text[], geometry[], float8, float8, float8, float8[], text,
    geometry, float8, int)
IS 'a series as one self-contained HTML case file: where, who first, when and how sure';

CREATE FUNCTION geoprof_report(
    events geoprof_event[], title text DEFAULT NULL, model jsonb DEFAULT NULL,
    journeys geometry[] DEFAULT NULL, prior raster DEFAULT NULL,
    places geoprof_place[] DEFAULT NULL, basemap geoprof_place[] DEFAULT NULL,
    background geoprof_event[] DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT NULL, g float8 DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    surface raster DEFAULT NULL, details jsonb DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_report(
    geoprof_event[], text, jsonb, geometry[], raster, geoprof_place[], geoprof_place[],
    geoprof_event[], float8, float8, float8, text, geometry, float8, int, raster, jsonb)
IS 'a series as one self-contained HTML case file: where, who first, when and how sure';
DROP PROCEDURE geoprof_define_aggregates(text, text, text[]);
DROP PROCEDURE geoprof_define_type(text, text, text);
DROP PROCEDURE geoprof_define_forms(text, text, text, text, boolean);
DROP FUNCTION geoprof_form_sql(text, text, text, text, text);
