#include "pg/common/function.h"

#include "utils/memutils.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/studies/simulation.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

#define DEFAULT_SHAPE 3

/* Reads both anchors, each into the frame that is true at it. False without the first. */
static bool read_anchors(FunctionCallInfo fcinfo, Simulation *simulation)
{
    Shape shape = {0};
    Point anchor;

    if (arg_missing(fcinfo, "anchor"))
        return false;
    shape_from_geometry(arg_datum(fcinfo, "anchor"), &shape);
    if (shape.point_count == 0)
        return false;

    Crs crs = crs_for_srid(shape.srid);
    Frame rough =
        frame_nominal(&crs, crs_allows(&crs, shape.points[0]) ? shape.points[0] : (Point){0, 0});

    arg_point(fcinfo, "anchor", &rough, &anchor);
    simulation->home = frame_over(&crs, box_at(anchor));
    frame_require_measured(&simulation->home, "anchor");
    if (arg_point(fcinfo, "second_anchor", &simulation->home, &anchor))
        simulation->second = frame_over(&crs, box_at(anchor));
    else if (simulation->pattern == PATTERN_BIMODAL || simulation->pattern == PATTERN_TEARDROP)
        host_fail(FAULT_ARGUMENT, "Give a point as second_anchor, or use another pattern.",
                  "the bimodal and teardrop patterns need second_anchor");
    return true;
}

/* All points take the same room, so they go straight into the array, in constant extra memory. */
static Datum simulated_array(const Simulation *simulation, int count)
{
    const Frame *frame = &simulation->home;
    size_t stride =
        DOUBLEALIGN(VARSIZE(DatumGetPointer(geometry_from_point(frame, frame->middle))));
    size_t bytes = ARR_OVERHEAD_NONULLS(1) + stride * (size_t)count;
    ArrayType *array = (ArrayType *)NEW(char, bytes);
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof_simulate", ALLOCSET_SMALL_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);

    *array = (ArrayType){.ndim = 1, .elemtype = postgis_type("geometry")};
    SET_VARSIZE(array, bytes);
    ARR_DIMS(array)[0] = count;
    ARR_DIMS(array)[1] = 1; /* the lower bound; its own macro trips -Wconversion */
    for (int i = 0; i < count; i++)
    {
        Pointer point =
            DatumGetPointer(geometry_from_point(frame, simulation_event(simulation, i)));
        char *slot = (char *)array + ARR_OVERHEAD_NONULLS(1) + stride * (size_t)i;

        memset(slot, 0, stride);
        memcpy(slot, point, Min(VARSIZE(point), stride));
        MemoryContextReset(scratch);
        host_tick();
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(scratch);
    return PointerGetDatum(array);
}

static double arg_pareto_shape(FunctionCallInfo fcinfo)
{
    double shape = DatumGetFloat8(arg_datum(fcinfo, "shape"));

    if (arg_missing(fcinfo, "shape"))
        return DEFAULT_SHAPE;
    if (!(shape > 0))
        host_fail(FAULT_ARGUMENT,
                  "Give a number above 0. The larger it is, the closer trips stay to b.",
                  "shape must be positive, not %g", shape);
    return arg_positive(fcinfo, "shape");
}

SQL_FUNCTION(geoprof_simulate)
{
    static const char *const patterns[] = {"bulls_eye", "uniform", "bimodal", "teardrop", NULL};
    int count = arg_count(fcinfo, "n", -1, 0, MAX_EVENTS);
    Simulation simulation = {.pattern =
                                 (Pattern)arg_word(fcinfo, "pattern", patterns, PATTERN_BULLS_EYE),
                             .b = arg_positive(fcinfo, "b"),
                             .shape = arg_pareto_shape(fcinfo),
                             .seed = arg_seed(fcinfo)};

    if (!read_anchors(fcinfo, &simulation) || count < 0 || isnan(simulation.b))
        PG_RETURN_NULL();
    simulation_check(&simulation);
    if (count == 0)
        PG_RETURN_ARRAYTYPE_P(construct_empty_array(postgis_type("geometry")));
    return simulated_array(&simulation, count);
}
