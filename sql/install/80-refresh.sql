-- The scheduled job. It has no search_path of its own: `source` and `model` use the caller's.

CREATE OR REPLACE FUNCTION geoprof_refresh(
    target text, source text, model text DEFAULT NULL, levels float8[] DEFAULT NULL,
    rule text DEFAULT 'area', min_sites int DEFAULT 5, force boolean DEFAULT false,
    OUT computed int, OUT unchanged int, OUT removed int, OUT failed int)
AS 'MODULE_PATHNAME', 'geoprof_refresh' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_refresh(text, text, text, float8[], text, int, boolean) IS
'Keeps a profile and zones for every series of a query in tables, computing and logging only what changed.';
