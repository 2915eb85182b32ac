/*
 * A surface's cells as rows.
 */
#include "pg/common/function.h"

#include "core/host/host.h"
#include "core/readers/outline.h"
#include "core/readers/zones.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/common/rows.h"

static void add_cell_row(Rows *rows, const Surface *surface, int column, int row, double hit_score)
{
    const Grid *grid = &surface->grid;
    size_t cell = cell_index(grid, column, row);

    row_int(rows, (int64)cell + 1);
    row_int(rows, column + 1);
    row_int(rows, row + 1);
    row_float(rows, surface_at(surface, cell));
    row_float(rows, hit_score);

    Shape outline = shape_of_box(grid->frame.srid, wrapped_cell_box(grid, column, row));

    row_datum(rows, geometry_from_shape(&outline, WKB_POLYGON));
    row_end(rows);
}

/* Only the cells that become rows are sorted. Frees the surface. */
static void add_cell_rows(Rows *rows, Surface *surface, double top)
{
    Ranking ranking = ranking_new(surface);
    double threshold = top < 1 ? zone_threshold(surface, RULE_AREA, top) : -(double)INFINITY;

    /* A zone's last cells may carry it past its level; these rows stop short of it. */
    if (ranking_search(&ranking, threshold).hit_score > top)
        threshold = nextafter(threshold, INFINITY);

    Runs runs = band_runs(surface, band_from(threshold));
    double *hit_scores = ranking_hit_scores(&ranking, &runs);
    size_t position = 0;

    for (size_t i = 0; i < runs.count; i++)
        for (int column = runs.items[i].first; column < runs.items[i].end; column++)
            add_cell_row(rows, surface, column, runs.items[i].row, hit_scores[position++]);
    host_free(hit_scores);
    surface_free(surface);
}

SQL_FUNCTION(geoprof_grid)
{
    double top = arg_number(fcinfo, "top", 1, 0, 1);
    Rows rows = rows_begin(fcinfo);
    Surface surface;

    if (arg_surface(fcinfo, &surface))
        add_cell_rows(&rows, &surface, top);
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_grid_of_events)
{
    Rows rows = rows_begin(fcinfo);
    Surface surface;

    if (arg_model_surface(fcinfo, arg_model(fcinfo), &surface))
        add_cell_rows(&rows, &surface, 1);
    return rows_result(&rows);
}
