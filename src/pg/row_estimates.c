/*
 * Tells the planner how many rows a reader will return, from the arguments that it can see.
 */
#include "pg/common/function.h"

#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "core/geometry/point.h"
#include "core/host/limits.h"
#include "pg/common/postgis.h"

#define USUAL_CELLS 40000.0

static PostgisFunction raster_width = {.name = "st_width", .types = {"raster"}};
static PostgisFunction raster_height = {.name = "st_height", .types = {"raster"}};

/* NULL unless the argument has a known value that is not NULL. */
static Const *known(const SupportRequestRows *request, int position)
{
    List *arguments = ((FuncExpr *)request->node)->args;

    if (position >= list_length(arguments))
        return NULL;

    Node *argument = list_nth(arguments, position);

    if (request->root)
        argument = estimate_expression_value(request->root, argument);
    return IsA(argument, Const) && !((Const *)argument)->constisnull ? (Const *)argument : NULL;
}

static double known_int(const SupportRequestRows *request, int position, double otherwise)
{
    Const *number = known(request, position);

    return number ? DatumGetInt32(number->constvalue) : otherwise;
}

static double known_length(const SupportRequestRows *request, int position, double otherwise)
{
    Const *array = known(request, position);
    ArrayType *elements = array ? DatumGetArrayTypeP(array->constvalue) : NULL;

    return elements ? ArrayGetNItems(ARR_NDIM(elements), ARR_DIMS(elements)) : otherwise;
}

static double grid_rows(const SupportRequestRows *request)
{
    int arguments = list_length(((FuncExpr *)request->node)->args);

    if (arguments > 2)
        return known_int(request, arguments - 1, USUAL_CELLS);

    Const *surface = known(request, 0);
    Const *top = known(request, 1);
    double cells = USUAL_CELLS;

    if (surface)
        cells = (double)DatumGetInt32(POSTGIS_CALL(raster_width, surface->constvalue)) *
                DatumGetInt32(POSTGIS_CALL(raster_height, surface->constvalue));
    return top ? cells * DatumGetFloat8(top->constvalue) : cells;
}

SQL_FUNCTION(geoprof_reader_rows)
{
    SupportRequestRows *request = (SupportRequestRows *)PG_GETARG_POINTER(0);

    if (!IsA(request, SupportRequestRows) || !is_funcclause(request->node))
        PG_RETURN_POINTER(NULL);

    const char *name = get_func_name(request->funcid);

    if (strcmp(name, "geoprof_grid") == 0)
        request->rows = grid_rows(request);
    else if (strcmp(name, "geoprof_zones") == 0)
        request->rows = known_length(request, 1, 4);
    else if (strcmp(name, "geoprof_rank") == 0)
        request->rows = known_length(request, 1, 1000);
    else if (strcmp(name, "geoprof_peaks") == 0)
        request->rows = known_int(request, 1, 5);
    else
        PG_RETURN_POINTER(NULL);
    request->rows = clamped(request->rows, 1, MAX_ROWS);
    PG_RETURN_POINTER(request);
}
