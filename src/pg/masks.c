/*
 * Masks, priors and scales: from one raster to another on the same grid.
 */
#include "pg/common/function.h"

#include <float.h>

#include "core/host/host.h"
#include "core/readers/masks.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/geometry.h"
#include "pg/common/prior_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/common/raster_writer.h"

/* NULL for NULL. An empty geometry is a mask that holds no cell. */
static const Shape *arg_mask(FunctionCallInfo fcinfo, const char *name, const Frame *frame,
                             Shape *shape)
{
    arg_shape(fcinfo, name, frame, shape);
    require_polygons(shape, name);
    return arg_missing(fcinfo, name) ? NULL : shape;
}

SQL_FUNCTION(geoprof_mask)
{
    Surface surface;
    Shape keep;
    Shape exclude;

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();
    surface_mask(&surface, arg_mask(fcinfo, "keep", &surface.grid.frame, &keep),
                 arg_mask(fcinfo, "exclude", &surface.grid.frame, &exclude));
    return raster_from_signed_surface(&surface);
}

SQL_FUNCTION(geoprof_weight)
{
    Surface surface;

    if (arg_missing(fcinfo, "prior") || !arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();
    weight_by_raster(&surface, arg_datum(fcinfo, "prior"));
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_weight_by_counts)
{
    Surface surface;

    if (arg_missing(fcinfo, "places") || !arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();

    ArrayCursor places = arg_cursor(fcinfo, "places");

    weight_by_counts(&surface, &places);
    return raster_from_surface(&surface);
}

static double checked_factor(const double *factors, int ordinal)
{
    if (!(factors[ordinal - 1] >= 0 && factors[ordinal - 1] <= DBL_MAX))
        host_fail(FAULT_ARGUMENT, "A factor of 1 changes nothing, and 0 puts a place last.",
                  "element %d of factors must be a finite number that is not negative", ordinal);
    return factors[ordinal - 1];
}

SQL_FUNCTION(geoprof_weight_by_places)
{
    double otherwise = arg_number(fcinfo, "otherwise", 1, 0, DBL_MAX);
    int count = 0;
    double *numbers = arg_numbers(fcinfo, "factors", &count);
    Surface surface;

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();

    /* array_agg gives NULL for no rows, which is no places and not an unknown result. */
    ArrayCursor cursor = arg_cursor(fcinfo, "places");

    if (cursor.count != count)
        host_fail(FAULT_ARGUMENT, "Aggregate both from the same rows.",
                  "places has %d elements, but factors has %d", cursor.count, count);

    PlaceFactors gathered = place_factors_new(&surface.grid);

    while (cursor_next_place(&cursor, &surface.grid.frame))
        place_factors_add(&gathered, &cursor.shape, checked_factor(numbers, cursor.ordinal));

    if (arg_missing(fcinfo, "otherwise"))
        place_factors_refuse_shares(&gathered);

    Surface factors = place_factors_finish(&gathered, otherwise);

    surface_weight(&surface, &factors);
    return raster_from_surface(&surface);
}

SQL_FUNCTION(geoprof_rescale)
{
    static const char *const words[] = {[RESCALE_RELATIVE] = "relative",
                                        [RESCALE_MINMAX] = "minmax",
                                        [RESCALE_SHARE] = "share",
                                        [RESCALE_HIT_SCORE] = "hit_score",
                                        NULL};
    Rescale scale = (Rescale)arg_word(fcinfo, "scale", words, RESCALE_RELATIVE);
    Surface surface;

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();
    surface_rescale(&surface, scale);
    return raster_from_surface(&surface);
}
