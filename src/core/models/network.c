#include "core/models/network.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/models/network_search.h"

#define MAX_WORK 1e11

#define PIECES_HINT                                                                                \
    "Check that streets holds the bridges and tunnels, that its lines share a vertex where they "  \
    "meet, and the direction of its one-way streets."

typedef struct
{
    Field field;
    double *sums; /* for each cell in the area; NaN where it scores 0 for want of a way */
} Scoring;

typedef struct
{
    double *distances;
    size_t source_stride, target_stride;
} Table;

static void require_work(const Network *network, int searches, double targets)
{
    if (searches * (targets + network->cut.edge_count) > MAX_WORK)
        host_fail(FAULT_LIMIT, "Use fewer places, cells or streets.",
                  "%d searches of %d street edges for %.0f places each are past the limit of 1e11 "
                  "steps",
                  searches, network->cut.edge_count, targets);
}

static void warn_of_pieces(const Network *network, const Events *events, const Spot *spots)
{
    for (int i = 1; i < events->site_count; i++)
    {
        host_tick_at((size_t)i);
        if (spot_piece(network, spots[i]) == spot_piece(network, spots[0]))
            continue;
        host_remark(REMARK_WARNING,
                    "An event adds nothing to cells that cannot reach it. " PIECES_HINT,
                    "the events are on different pieces of the network: no street joins elements "
                    "%d and %d",
                    events->sites[0].ordinal, events->sites[i].ordinal);
        return;
    }
}

static double length_of(double cost, double rate)
{
    if (cost / rate > MAX_COORDINATE)
        host_fail(FAULT_RANGE, "b and a decay's lengths are in the unit of the streets' costs.",
                  "a cost of %.6g goes farther than any map at %.6g a metre", cost, rate);
    return cost / rate;
}

/* The grid is planned in metres, and a curve's lengths are all that it needs of the curve. */
static Curve curve_in_metres(Curve curve, double rate)
{
    double *distances = NEW(double, curve.knots + 1);

    for (int i = 0; i < curve.knots; i++)
        distances[i] = length_of(curve.distances[i], rate);
    curve.distances = distances;
    curve.peak = length_of(curve.peak, rate);
    curve.scale = length_of(curve.scale, rate);
    return curve;
}

static bool plan_along_streets(const Network *network, const Events *events, const Spot *spots,
                               const ProfileOptions *options, const GridOptions *grid_options,
                               ProfilePlan *plan)
{
    double rate = network->median_rate;

    if (rate < MIN_DISTANCE)
        host_fail(FAULT_DATA, "Give each street its length or its travel time as cost.",
                  "most of the streets cost nothing, so costs cannot be turned into lengths");
    if (options->decay)
    {
        Curve decay = curve_in_metres(*options->decay, rate);
        ProfileOptions in_metres = {.b = NAN, .metric = METRIC_EUCLIDEAN, .decay = &decay};
        bool planned = profile_plan(events, &in_metres, grid_options, plan);

        plan->curve = *options->decay;
        return planned;
    }

    double b = options->b;

    if (isnan(b))
    {
        require_work(network, events->site_count, events->site_count);
        b = mean_nearest_route(network, spots, events->site_count) / 2;
        if (!(b >= MIN_DISTANCE))
            return false;
    }

    double metres = length_of(b, rate);

    plan->map = profile_map(events, METRIC_EUCLIDEAN, grid_options, &metres, isnan(options->b));
    plan->curve = curve_rossmo(metres == b / rate ? b : metres * rate, options->f, options->g);
    return true;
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
    if (field->logarithms)
        for (size_t i = 0; i < count; i++)
            sums[i] = isinf(distances[i]) ? (double)NAN : sums[i] + weight * values[i];
    else
        for (size_t i = 0; i < count; i++)
            if (!isinf(distances[i]))
                sums[i] = (isnan(sums[i]) ? 0 : sums[i]) + weight * values[i];
}

static void judge_cut_off(const Scoring *scoring, size_t count)
{
    const char *what = scoring->field.logarithms ? "every event" : "any event";
    size_t cut_off = 0;

    for (size_t i = 0; i < count; i++)
    {
        cut_off += isnan(scoring->sums[i]) != 0;
        host_tick_at(i);
    }
    if (cut_off == count)
        host_fail(FAULT_DATA,
                  scoring->field.logarithms ? "Use combine => 'sum'. " PIECES_HINT : PIECES_HINT,
                  "no cell can reach %s along the streets", what);
    if (cut_off > count / 2)
        host_remark(REMARK_WARNING, PIECES_HINT,
                    "%.0f%% of the cells cannot reach %s along the streets, and score 0",
                    100.0 * (double)cut_off / (double)count, what);
}

/* Cut-off cells sit out the scaling as gaps, for there a 0 would mean a score too small to hold. */
static Surface finished_surface(const Map *map, const double *sums, const Scaling *scaling)
{
    Surface surface = surface_new(&map->grid, true);
    size_t cells = grid_cells(&map->grid);

    for (size_t cell = 0; cell < cells; cell++)
    {
        surface.wide[cell] = !map->inside || map->inside[cell] ? *sums++ : (double)NAN;
        host_tick_at(cell);
    }
    surface_finish(&surface, scaling);
    for (size_t cell = 0; cell < cells; cell++)
    {
        if (isnan(surface_at(&surface, cell)) && (!map->inside || map->inside[cell]))
            surface_set(&surface, cell, 0);
        host_tick_at(cell);
    }
    surface.complete = !map->inside;
    return surface;
}

bool network_surface(const Network *network, const Events *events, const ProfileOptions *options,
                     const GridOptions *grid_options, Scale scale, Surface *surface)
{
    ProfilePlan plan;

    if (!grid_options->area || (!options->decay && isnan(options->b)))
        events_refuse_strays(events);

    Spot *sites = spots_of_sites(network, events, "events");

    warn_of_pieces(network, events, sites);
    if (!plan_along_streets(network, events, sites, options, grid_options, &plan))
        return false;
    require_work(network, events->site_count, (double)grid_cells(&plan.map.grid));

    Scoring scoring = {{.sources = events->sites, .count = events->site_count, .curve = plan.curve},
                       NULL};
    /* No distance is known yet, but wide sums hold any that a curve can. */
    Scaling scaling =
        scale_field(&scoring.field, options->combine, scale, (Range){0, MAX_COORDINATE}, true);
    size_t count = 0;
    Spot *cells = spots_of_cells(network, &plan.map, &count);

    scoring.sums = NEW(double, count);
    for (size_t i = 0; i < count; i++)
    {
        scoring.sums[i] = scoring.field.logarithms ? 0 : (double)NAN;
        host_tick_at(i);
    }
    routes_visit(network,
                 &(Routes){sites, cells, events->site_count, count, INWARD, add_scores, &scoring});
    host_free(cells);
    host_free(sites);
    judge_cut_off(&scoring, count);
    *surface = finished_surface(&plan.map, scoring.sums, &scaling);
    host_free(scoring.sums);
    return true;
}

static void fill_table(void *context, int source, size_t first, size_t count,
                       const double *distances)
{
    const Table *table = context;
    double *line = table->distances + (size_t)source * table->source_stride;

    for (size_t i = 0; i < count; i++)
        line[(first + i) * table->target_stride] = distances[i];
}

double *network_distances(const Network *network, const Events *origins, const Events *destinations)
{
    size_t rows = (size_t)origins->site_count;
    size_t columns = (size_t)destinations->site_count;
    Spot *from = spots_of_sites(network, origins, "origins");
    Spot *to = spots_of_sites(network, destinations, "destinations");
    Table table = {NULL, columns, 1};
    Routes routes = {from, to, (int)rows, columns, OUTWARD, fill_table, &table};

    /* Search from the side that has fewer places. */
    if (columns < rows)
    {
        table = (Table){NULL, 1, columns};
        routes = (Routes){to, from, (int)columns, rows, INWARD, fill_table, &table};
    }
    require_work(network, routes.source_count, (double)routes.target_count);
    table.distances = NEW(double, rows *columns);
    routes_visit(network, &routes);
    host_free(to);
    host_free(from);
    return table.distances;
}
