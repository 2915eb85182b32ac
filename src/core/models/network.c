#include "core/models/network.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/network_plan.h"
#include "core/network/search.h"
#include "core/network/spots.h"

/* Cells are put on the network a band at a time, for a spot takes three times a score's memory. */
#define BAND_CELLS 2e6

/* Each band repeats the searches, so on a large network it holds this many cells a junction. */
#define BAND_CELLS_A_JUNCTION 32.0

#define PIECES_HINT                                                                                \
    "Check that streets holds the bridges and tunnels, that its lines share a vertex where they "  \
    "meet, and the direction of its one-way streets."

typedef struct
{
    Field field;
    bool product; /* or else logarithms in the field ask for the logarithm of the sum */
    double *sums; /* for each cell of a band in the area; NaN where it scores 0 for want of a way */
} Scoring;

typedef struct
{
    double *distances;
    size_t source_stride, target_stride;
} DistanceTable;

static void warn_of_pieces(const Network *network, const Events *events, const Spot *spots)
{
    if (network->components.acyclic_share > WORRYING_SHARE)
        host_remark(REMARK_WARNING, PIECES_HINT,
                    "most journeys along these one-way streets have no way back");
    for (int i = 1; i < events->site_count; i++)
    {
        host_tick_at((size_t)i);
        if (spot_component(network, spots[i]) == spot_component(network, spots[0]))
            continue;
        host_remark(REMARK_WARNING,
                    "An event adds nothing to cells that cannot reach it. " PIECES_HINT,
                    "the events are on different pieces of the network: no street leads both ways "
                    "between %s and %s",
                    event_name(events, events->sites[0].ordinal).text,
                    event_name(events, events->sites[i].ordinal).text);
        return;
    }
}

/* The logarithm of a sum, from those of its terms. A NaN `sum` has none yet. */
static double log_add(double sum, double term)
{
    if (!(sum > -(double)INFINITY))
        return term;
    return greater(sum, term) + log1p(exp(-fabs(sum - term)));
}

/* The curve is 0 where there is no way: that adds nothing to a sum, and ends a product. */
static void add_scores(void *context, int source, size_t first, size_t count,
                       const double *distances)
{
    const Scoring *scoring = context;
    const Field *field = &scoring->field;
    double weight = field->sources[source].weight;
    double *sums = scoring->sums + first;
    double values[ROUTE_BLOCK];

    for (size_t i = 0; i < count; i++)
        values[i] = isinf(distances[i]) ? 0 : distances[i];
    curve_apply(&field->curve, field->logarithms, values, count);
    if (scoring->product)
        for (size_t i = 0; i < count; i++)
            sums[i] = isinf(distances[i]) ? (double)NAN : sums[i] + weight * values[i];
    else if (field->logarithms)
        for (size_t i = 0; i < count; i++)
            sums[i] = isinf(distances[i]) ? sums[i] : log_add(sums[i], log(weight) + values[i]);
    else
        for (size_t i = 0; i < count; i++)
            if (!isinf(distances[i]))
                sums[i] = (isnan(sums[i]) ? 0 : sums[i]) + weight * values[i];
}

/* Sums start packed at the band's first cell, and then move out to the cells in the area. */
static void score_band(const Network *network, const Spot *sites, Scoring scoring, const Map *map,
                       int first_row, int rows, const Surface *sums)
{
    size_t first = (size_t)first_row * (size_t)map->grid.columns;
    size_t count = 0;
    Spot *cells = spots_of_cells(network, map, first_row, rows, &count);

    scoring.sums = sums->wide + first;
    for (size_t i = 0; i < count; i++)
    {
        scoring.sums[i] = scoring.product ? 0 : (double)NAN;
        host_tick_at(i);
    }
    routes_visit(network,
                 &(Routes){sites, cells, scoring.field.count, count, INWARD, add_scores, &scoring});
    host_free(cells);
    for (size_t i = (size_t)rows * (size_t)map->grid.columns; map->inside && i-- > 0;)
    {
        scoring.sums[i] = map->inside[first + i] ? scoring.sums[--count] : (double)NAN;
        host_tick_at(i);
    }
}

/* The sums, with no data outside the area and where there is no way. */
static Surface sums_along_streets(const Network *network, const Spot *sites, Scoring scoring,
                                  const Map *map)
{
    const Grid *grid = &map->grid;
    Surface sums = surface_new(grid, true);
    double band_cells = greater(BAND_CELLS, BAND_CELLS_A_JUNCTION * network->cut.junction_count);
    int band_rows = (int)lesser(band_cells / grid->columns, grid->rows);

    for (int row = 0; row < grid->rows; row += band_rows)
        score_band(network, sites, scoring, map, row,
                   band_rows < grid->rows - row ? band_rows : grid->rows - row, &sums);
    return sums;
}

static bool in_area(const Map *map, size_t cell)
{
    return !map->inside || map->inside[cell];
}

static void judge_cut_off(const Surface *sums, const Map *map, bool product)
{
    const char *what = product ? "every event" : "any event";
    size_t count = 0;
    size_t cut_off = 0;

    for (size_t cell = 0; cell < grid_cells(&map->grid); cell++)
    {
        count += in_area(map, cell);
        cut_off += in_area(map, cell) && isnan(sums->wide[cell]);
        host_tick_at(cell);
    }
    if (cut_off == count)
        host_fail(FAULT_DATA, product ? "Use combine => 'sum'. " PIECES_HINT : PIECES_HINT,
                  "no cell can reach %s along the streets", what);
    if (cut_off > count / 2)
        host_remark(REMARK_WARNING, PIECES_HINT,
                    "%.0f%% of the cells cannot reach %s along the streets, and score 0",
                    100.0 * (double)cut_off / (double)count, what);
}

/* Cut-off cells sit out the scaling as gaps, for there a 0 would mean a score too small to hold. */
static void finish_scores(Surface *surface, const Map *map, const Scaling *scaling)
{
    surface_finish(surface, scaling);
    for (size_t cell = 0; cell < grid_cells(&map->grid); cell++)
    {
        if (isnan(surface_at(surface, cell)) && in_area(map, cell))
            surface_set(surface, cell, 0);
        host_tick_at(cell);
    }
    surface->complete = !map->inside;
}

bool network_surface(const Network *network, const Events *events, const ProfileOptions *options,
                     const GridOptions *grid_options, Scale scale, Surface *surface)
{
    ProfilePlan plan = {0};

    if (!grid_options->area || (!options->decay && isnan(options->b)))
        events_refuse_strays(events, !options->decay);

    Events exact = events_unmerged(events);
    Spot *sites = spots_of_sites(network, &exact);

    /* A far site has its own notice, and the streets need not reach it. */
    require_near_streets(network, &exact, sites,
                         events->stray ? events->extent : events->usual_extent, "events");
    warn_of_pieces(network, &exact, sites);
    if (!network_plan(network, events, options, grid_options, &plan))
        return false;
    require_search_work(network, exact.site_count, (double)grid_cells(&plan.map.grid));

    Field field = profile_field(events, &plan);
    /* No distance is known yet, but wide sums hold any that a curve can. */
    Scaling scaling =
        scale_field(&field, options->combine, scale, (Range){0, MAX_COORDINATE}, true);
    Scoring scoring = {field, field.logarithms, NULL};

    *surface = sums_along_streets(network, sites, scoring, &plan.map);
    if (has_faint_sums(&field, &scaling, surface))
    {
        surface_free(surface);
        scoring.field.logarithms = scaling.logarithms = true;
        *surface = sums_along_streets(network, sites, scoring, &plan.map);
    }
    host_free(sites);
    judge_cut_off(surface, &plan.map, field.logarithms);
    finish_scores(surface, &plan.map, &scaling);
    return true;
}

static void fill_table(void *context, int source, size_t first, size_t count,
                       const double *distances)
{
    const DistanceTable *table = context;
    double *line = table->distances + (size_t)source * table->source_stride;

    for (size_t i = 0; i < count; i++)
        line[(first + i) * table->target_stride] = distances[i];
}

double *network_distances(const Network *network, const Events *origins, const Events *destinations)
{
    size_t rows = (size_t)origins->site_count;
    size_t columns = (size_t)destinations->site_count;
    Spot *from = spots_of_sites(network, origins);
    Spot *to = spots_of_sites(network, destinations);
    DistanceTable table = {NULL, columns, 1};
    Routes routes = {from, to, (int)rows, columns, OUTWARD, fill_table, &table};

    require_near_streets(network, origins, from, origins->extent, "origins");
    require_near_streets(network, destinations, to, destinations->extent, "destinations");
    /* Search from the side that has fewer places. */
    if (columns < rows)
    {
        table = (DistanceTable){NULL, 1, columns};
        routes = (Routes){to, from, (int)columns, rows, INWARD, fill_table, &table};
    }
    require_search_work(network, routes.source_count, (double)routes.target_count);
    table.distances = NEW(double, (rows * columns));
    routes_visit(network, &routes);
    host_free(to);
    host_free(from);
    return table.distances;
}
