/*
 * Hit scores of places, and the peaks of a surface.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/readers/peaks.h"
#include "core/readers/places.h"
#include "pg/common/arguments.h"
#include "pg/common/array_cursor.h"
#include "pg/common/geometry.h"
#include "pg/common/place_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/common/rows.h"

/* The surface and one place. NULL if either is missing. */
static Ranking *arg_place(FunctionCallInfo fcinfo, const char *name, Shape *place)
{
    Ranking *ranking = arg_missing(fcinfo, name) ? NULL : arg_cached_ranking(fcinfo);

    return ranking && arg_shape(fcinfo, name, &ranking->surface->grid.frame, place) ? ranking
                                                                                    : NULL;
}

static double place_score(const Surface *surface, const Shape *place)
{
    return cell_score(surface, place_best_cell(surface, place));
}

SQL_FUNCTION(geoprof_hit_score)
{
    Shape place;
    Ranking *ranking = arg_place(fcinfo, "place", &place);

    if (!ranking)
        PG_RETURN_NULL();
    PG_RETURN_FLOAT8(cached_search(ranking, place_score(ranking->surface, &place)).hit_score);
}

SQL_FUNCTION(geoprof_evaluate)
{
    Shape anchor;
    Ranking *ranking = arg_place(fcinfo, "anchor", &anchor);

    if (!ranking)
        PG_RETURN_NULL();

    const Grid *grid = &ranking->surface->grid;
    double score = place_score(ranking->surface, &anchor);
    SearchEffort search = cached_search(ranking, score);
    size_t peak = ranking_peak(ranking);
    Rows rows = rows_begin(fcinfo);

    row_float(&rows, search.hit_score);
    row_float(&rows, search.search_area);
    row_float(&rows, peak == NO_CELL
                         ? (double)NAN
                         : place_distance(&grid->frame, box_at(cell_center(grid, peak)), &anchor));
    row_bool(&rows, !isnan(score));
    row_end(&rows);
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_rank)
{
    Rows rows = rows_begin(fcinfo);
    Ranking *ranking = arg_missing(fcinfo, "places") ? NULL : arg_cached_ranking(fcinfo);
    ArrayCursor places = arg_cursor(fcinfo, "places");
    size_t count = 0;
    RankedPlace *ranked = ranking ? read_ranked_places(&places, ranking->surface, &count) : NULL;

    for (size_t i = 0; i < count; i++)
    {
        SearchEffort search = cached_search(ranking, ranked[i].score);

        row_element(&rows, places.particulars, ranked[i].ordinal);
        row_int(&rows, ranked[i].rank);
        row_float(&rows, ranked[i].score);
        row_float(&rows, search.hit_score);
        row_float(&rows, search.search_area);
        row_bool(&rows, !isnan(ranked[i].score));
        row_end(&rows);
    }
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_gini)
{
    Surface surface;
    size_t count = 0;

    if (arg_missing(fcinfo, "anchors") || !arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();

    Ranking ranking = ranking_new(&surface);
    ArrayCursor anchors = arg_cursor(fcinfo, "anchors");
    RankedPlace *ranked = read_ranked_places(&anchors, &surface, &count);

    return float_result(fcinfo, ranked_gini(&ranking, ranked, count));
}

static Datum cell_point(const Grid *grid, size_t cell)
{
    return geometry_from_point(&grid->frame, cell_center(grid, cell));
}

SQL_FUNCTION(geoprof_peak)
{
    Surface surface;
    size_t peak = arg_surface(fcinfo, &surface) ? surface_peak(&surface) : NO_CELL;

    if (peak == NO_CELL)
        PG_RETURN_NULL();
    surface_free(&surface);
    return cell_point(&surface.grid, peak);
}

SQL_FUNCTION(geoprof_peaks)
{
    size_t most = (size_t)arg_count(fcinfo, "n", 5, 0, PG_INT32_MAX);
    Rows rows = rows_begin(fcinfo);
    Surface surface;
    size_t count = 0;

    if (!arg_surface(fcinfo, &surface))
        return rows_result(&rows);

    Keyed *peaks = local_peaks(&surface, &count);
    Ranking ranking = ranking_new(&surface);

    for (size_t i = 0; i < count && i < most; i++)
    {
        SearchEffort search = ranking_search(&ranking, -peaks[i].key);

        row_int(&rows, (int64)i + 1);
        row_float(&rows, -peaks[i].key);
        row_float(&rows, search.hit_score);
        row_datum(&rows, cell_point(&surface.grid, peaks[i].index));
        row_end(&rows);
    }
    surface_free(&surface);
    return rows_result(&rows);
}
