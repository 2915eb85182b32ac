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

