#include "postgres.h"

#include "pg/common/transform.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_namespace.h"
#include "utils/guc.h"
#include "utils/resowner.h"

#include "core/host/host.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

static PostgisFunction transform = {.name = "st_transform", .types = {"geometry", "int4"}};

/*
 * PostGIS passes PROJ's refusals on with no code of their own. It raises them after it has finished
 * with spatial_ref_sys, when it holds nothing but memory. TRANSFORM_DONE for any other error.
 */
static TransformOutcome refusal_in(const ErrorData *error)
{
    const char *message = error->message;

    if (error->sqlerrcode != ERRCODE_INTERNAL_ERROR || !message)
        return TRANSFORM_DONE;
    if (strstr(message, "could not form projection") || strstr(message, "got NULL for SRID") ||
        strstr(message, "No inverse operation"))
        return TRANSFORM_IMPOSSIBLE;
    return strstr(message, "transform: ") ? TRANSFORM_OFF_DOMAIN : TRANSFORM_DONE;
}

/*
 * A parallel query can start no subtransaction. Only PROJ's refusals are survived, which leave
 * nothing to undo, so the answer is the same in any plan.
 */
static TransformOutcome try_transform(Datum *geometry, int srid)
{
    MemoryContext memory = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    bool nested = !IsInParallelMode();
    ErrorData *volatile error = NULL;

    if (nested)
        BeginInternalSubTransaction(NULL);
    MemoryContextSwitchTo(memory);
    PG_TRY();
    {
        *geometry = POSTGIS_CALL(transform, *geometry, Int32GetDatum(srid));
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(memory);
        error = CopyErrorData();
        FlushErrorState();
    }
    PG_END_TRY();
    if (nested && error)
        RollbackAndReleaseCurrentSubTransaction();
    else if (nested)
        ReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(memory);
    CurrentResourceOwner = owner;
    if (!error)
        return TRANSFORM_DONE;

    TransformOutcome refusal = refusal_in(error);

    if (refusal == TRANSFORM_DONE)
        ReThrowError(error);
    FreeErrorData(error);
    return refusal;
}

TransformOutcome transform_points(Point *points, size_t count, int from, int to)
{
    Part line = {count > 1 ? PART_LINE : PART_POINT, 0, count};
    Shape shape = {
        .srid = from, .points = points, .parts = &line, .point_count = count, .part_count = 1};
    Datum geometry = geometry_from_shape(&shape, count > 1 ? WKB_LINESTRING : WKB_POINT);
    Oid first_schema = InvalidOid;
    int settings = NewGUCNestLevel();

    /* PostGIS's own query of spatial_ref_sys finds its "=" by the search_path. */
    fetch_search_path_array(&first_schema, 1);
    if (first_schema != PG_CATALOG_NAMESPACE)
        set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
                          GUC_ACTION_SAVE, true, 0, false);

    TransformOutcome outcome = try_transform(&geometry, to);

    AtEOXact_GUC(true, settings);
    if (outcome == TRANSFORM_DONE)
    {
        Shape moved = {0};

        shape_from_geometry(geometry, &moved);
        memcpy(points, moved.points, count * sizeof *points);
        host_free(moved.points);
        host_free(moved.parts);
    }
    pfree(DatumGetPointer(geometry));
    return outcome;
}

/* One bad point fails a whole call, so the points are halved until the failure is confined. */
void reproject_points(Point *points, size_t count, int from, int to)
{
    TransformOutcome outcome = transform_points(points, count, from, to);

    if (outcome == TRANSFORM_IMPOSSIBLE)
        host_fail(FAULT_ARGUMENT, "Bring both into one system first.",
                  "PostGIS cannot transform from SRID %d to SRID %d", from, to);
    if (outcome == TRANSFORM_DONE)
        return;
    if (count > 1)
    {
        reproject_points(points, count / 2, from, to);
        reproject_points(points + count / 2, count - count / 2, from, to);
    }
    else
        *points = (Point){NAN, NAN};
}
