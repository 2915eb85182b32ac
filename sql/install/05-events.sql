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
                CREATE OR REPLACE FUNCTION geoprof_%1$s(
                    geom %2$s, id anycompatible DEFAULT NULL::text, %3$s "any" DEFAULT NULL::timestamp,
                    until "any" DEFAULT NULL::timestamp, weight float8 DEFAULT 1, traits jsonb DEFAULT NULL)
                RETURNS geoprof_%1$s AS 'MODULE_PATHNAME', 'geoprof_construct'
                LANGUAGE c STABLE PARALLEL SAFE COST 5;
                COMMENT ON FUNCTION geoprof_%1$s(%2$s, anycompatible, %4$s "any", "any", float8, jsonb)
                IS 'one %1$s with its id, times, weight and traits';

                CREATE OR REPLACE FUNCTION geoprof_as_%1$s(geom %2$s)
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
