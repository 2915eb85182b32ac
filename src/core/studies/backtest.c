#include "core/studies/backtest.h"

#include "core/engine/vector.h"
#include "core/geometry/median.h"
#include "core/geometry/neighbours.h"
#include "core/geometry/random.h"
#include "core/host/parallel.h"
#include "core/models/bayes.h"
#include "core/models/journey_model.h"
#include "core/models/profile.h"
#include "core/readers/places.h"
#include "core/readers/ranking.h"
#include "core/readers/zones.h"

/* Of the longer side. Places along an axis would leave the map no width. */
#define LEAST_SIDE 1e-3

/* Metres, for a map of one point when no series gives a b. */
#define LAST_RESORT_SIDE 1000.0

enum
{
    MAP_CELLS = 40000
};

const char *const search_method_names[] = {"rossmo",     "center",   "rings", "bayes",
                                           "calibrated", "journeys", "typed", NULL};

/* What was learnt from the other folds. */
typedef struct
{
    const Backtest *backtest;
    SolvedSeries **tested;
    const Journeys **journeys; /* for each tested series, those in its SRID */
    int count;
    const BayesModel *calibrated; /* NULL with no series to learn from */
    OffenderTypes types;
} FoldLessons;

static uint64_t hash_word(uint64_t hash, uint64_t value)
{
    return random_stream((int64_t)hash, value).state;
}

static uint64_t hash_with_point(uint64_t hash, Point point)
{
    return hash_word(hash_word(hash, bits_of(point.x + 0.0)), bits_of(point.y + 0.0));
}

static uint64_t content_hash(const SolvedSeries *series, int64_t seed)
{
    uint64_t hash = hash_with_point((uint64_t)seed, series->anchor);

    for (int i = 0; i < series->events.site_count; i++)
    {
        hash = hash_with_point(hash, series->events.sites[i].at);
        host_tick_at((size_t)i);
    }
    return hash;
}

/* With no fold_by it is the series' own, so that a row given twice never teaches itself. */
static uint64_t group_hash(const SolvedSeries *series, int64_t seed)
{
    uint64_t hash = (uint64_t)seed;

    if (!series->fold_by)
        return content_hash(series, seed);
    for (const char *byte = series->fold_by; *byte; byte++)
        hash = hash_word(hash, (unsigned char)*byte);
    return hash;
}

static bool is_tested(const Backtest *backtest, const SolvedSeries *series)
{
    return series->events.site_count >= backtest->min_sites;
}

/* Shuffles by content, not by position, so that the rows' order does not matter. */
static void deal_folds(Backtest *backtest)
{
    size_t count = (size_t)backtest->count;
    Keyed *order = NEW(Keyed, count);
    SolvedSeries *dealt = NEW(SolvedSeries, count);
    int groups[2] = {0}; /* with no tested series, and with one: each kind is dealt evenly */

    for (size_t i = 0; i < count; i++)
        order[i] = (Keyed){(double)(content_hash(&backtest->series[i], backtest->seed) >> 11), i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
    {
        order[i].key =
            (double)(group_hash(&backtest->series[order[i].index], backtest->seed) >> 11);
        host_tick();
    }
    sort_keyed(order, count);
    for (size_t first = 0, next = 0; first < count; first = next)
    {
        bool tested = false;

        for (; next < count && order[next].key == order[first].key; next++)
        {
            dealt[next] = backtest->series[order[next].index];
            tested |= is_tested(backtest, &dealt[next]);
        }
        for (size_t i = first; i < next; i++)
        {
            dealt[i].group = groups[0] + groups[1];
            dealt[i].fold = groups[tested] % backtest->folds;
        }
        groups[tested]++;
        host_tick();
    }
    backtest->folds = groups[1] < backtest->folds ? groups[1] : backtest->folds;
    backtest->series = dealt;
    host_free(order);
}

static void derive_buffer(void *context, int index)
{
    SolvedSeries *series = (SolvedSeries *)context + index;
    ProfileOptions options = profile_defaults();
    Fit fit;

    series->b = model_fit(profile_model(&options), &series->events, &fit)
                    ? fit_profile_plan(&fit)->curve.peak
                    : (double)NAN;
}

static void set_buffers(const Backtest *backtest)
{
    double *derived = NEW(double, backtest->count);
    size_t count = 0;

    if (isnan(backtest->b))
        parallel_for(backtest->count, 1e4 * backtest->count, derive_buffer, backtest->series);
    for (int i = 0; i < backtest->count && isnan(backtest->b); i++)
        if (!isnan(backtest->series[i].b))
            derived[count++] = backtest->series[i].b;

    double usual = count > 0 ? select_median(derived, count) : backtest->b;

    for (int i = 0; i < backtest->count; i++)
        if (count == 0 || isnan(backtest->series[i].b))
            backtest->series[i].b = usual;
    host_free(derived);
}

/* An anchor off the map makes all methods look alike. */
static void check_area(const Backtest *backtest)
{
    int tested = 0;
    int outside = 0;

    for (const SolvedSeries *series = backtest->series; series < backtest->series + backtest->count;
         series++)
        if (series->area && is_tested(backtest, series))
        {
            tested++;
            outside +=
                place_distance(&series->events.frame, box_at(series->anchor), series->area) > 0;
            host_tick();
        }
    if (outside > 0 && outside == tested)
        host_fail(FAULT_ARGUMENT, "Check its SRID and the order of its axes.",
                  "area holds none of the anchors");
    if (outside > 0)
        host_remark(REMARK_NOTICE, "For those, every method searches the whole area.",
                    "%d of the %d anchors lie outside area", outside, tested);
}

void backtest_prepare(Backtest *backtest)
{
    /* Far sites are common in real series, and a notice for each would bury the result. */
    for (int i = 0; i < backtest->count; i++)
        if (backtest->series[i].events.apart)
            backtest->series[i].events.apart->announced = true;
    check_area(backtest);
    deal_folds(backtest);
    set_buffers(backtest);
    for (int i = 0; i < backtest->count; i++)
        for (int method = 0; method < SEARCH_METHODS; method++)
            backtest->series[i].outcomes[method] = (SearchOutcome){NAN, NAN, NAN};
}

/* The box of the events and the anchor, a quarter wider on each side. */
static Map shared_map(const SolvedSeries *series)
{
    const Frame *frame = &series->events.frame;
    GridOptions options = {.area = series->area, .cells = MAP_CELLS};
    Box box = box_with(series->events.extent, series->anchor);
    Point sides = {(box.right - box.left) * frame->x_metres,
                   (box.top - box.bottom) * frame->y_metres};
    double least = LEAST_SIDE * greater(sides.x, sides.y);

    if (least == 0)
        least = isnan(series->b) ? LAST_RESORT_SIDE : 8 * series->b;
    box = frame_widen(frame, METRIC_MANHATTAN, box, greater(sides.x, least) / 4,
                      greater(sides.y, least) / 4);

    Grid grid = grid_plan(frame, &options, box, NAN);

    return grid_map(&grid, &options);
}

static double score_at(const Surface *surface, Point place)
{
    return cell_score(surface, grid_cell_at(&surface->grid, place));
}

/* Frees the surface. */
static double area_searched(Surface surface, Point anchor)
{
    Ranking ranking = ranking_new(&surface);
    double area = ranking_search(&ranking, score_at(&surface, anchor)).search_area;

    ranking_free(&ranking);
    surface_free(&surface);
    return area;
}

/* Nearer to any of the origins is better. */
static Surface outward_from(const Site *origins, int count, const Map *map)
{
    const Grid *grid = &map->grid;
    NeighbourIndex *index =
        neighbour_index(&grid->frame, METRIC_EUCLIDEAN, &origins->at, sizeof *origins, count);
    Surface surface = surface_new(grid, true);

    for (int row = 0; row < grid->rows; row++)
    {
        for (int column = 0; column < grid->columns; column++)
        {
            Neighbour nearest;

            neighbours_nearest(index, grid_center(grid, column, row), -1, 1, &nearest);
            surface.wide[cell_index(grid, column, row)] = -nearest.distance;
        }
        host_tick();
    }
    neighbour_index_free(index);
    surface_keep(&surface, map->inside);
    return surface;
}

/* Zones are drawn on the model's own default map, which knows nothing of the anchor. */
static void try_model(Model model, const SolvedSeries *series, const Map *map,
                      SearchOutcome *outcome)
{
    Fit fit;

    if (!model_fit(model, &series->events, &fit))
        return;
    outcome->search_area = area_searched(fit_fill(&fit, map, SCALE_RELATIVE), series->anchor);
    if (model.kind->meaning != MEANING_ANCHOR_DENSITY)
        return;

    Map own = fit_plan_map(&fit, &(GridOptions){.cells = MAP_CELLS});
    Surface surface = fit_fill(&fit, &own, SCALE_RELATIVE);
    double score = score_at(&surface, series->anchor);

    outcome->in_50 = score >= zone_threshold(&surface, RULE_MASS, 0.5);
    outcome->in_90 = score >= zone_threshold(&surface, RULE_MASS, 0.9);
    surface_free(&surface);
}

static void try_learnt_model(const FoldLessons *lessons, int index, SearchMethod method,
                             const Map *map)
{
    SolvedSeries *series = lessons->tested[index];
    SearchOutcome *outcome = &series->outcomes[method];
    Journeys journeys = *lessons->journeys[index];
    const BayesModel *settings = lessons->calibrated ? lessons->calibrated : &default_model;

    journeys.hidden_home = &series->anchor;
    journeys.separation = lessons->backtest->separation;
    if (method == METHOD_CALIBRATED && lessons->calibrated)
        try_model(bayes_model(settings), series, map, outcome);
    if (method == METHOD_JOURNEYS && (lessons->calibrated || journeys.count > 0))
        try_model(journey_model(bayes_model(settings), &journeys), series, map, outcome);
    if (method == METHOD_TYPED && lessons->types.count > 0)
        try_model(typed_model(&lessons->types), series, map, outcome);
}

static void try_method(void *context, int task)
{
    const FoldLessons *lessons = context;
    SolvedSeries *series = lessons->tested[task / SEARCH_METHODS];
    SearchMethod method = (SearchMethod)(task % SEARCH_METHODS);
    SearchOutcome *outcome = &series->outcomes[method];
    const Events *events = &series->events;

    /* Rossmo's is the yardstick of the others. */
    if (method != METHOD_ROSSMO && lessons->backtest->skipped[method])
        return;

    Map map = shared_map(series);

    if (method == METHOD_ROSSMO)
    {
        ProfileOptions options = profile_defaults();

        options.b = series->b;
        try_model(profile_model(&options), series, &map, outcome);
    }
    else if (method == METHOD_CENTER)
    {
        Site center = {.at = center_of_minimum_distance(events, METRIC_EUCLIDEAN)};

        outcome->search_area = area_searched(outward_from(&center, 1, &map), series->anchor);
    }
    else if (method == METHOD_RINGS)
        outcome->search_area =
            area_searched(outward_from(events->sites, events->site_count, &map), series->anchor);
    else if (method == METHOD_BAYES)
        try_model(bayes_model(&default_model), series, &map, outcome);
    else
        try_learnt_model(lessons, task / SEARCH_METHODS, method, &map);
}

static const Journeys *journeys_outside(const Backtest *backtest, int fold, int srid)
{
    Journeys *journeys = NEW(Journeys, 1);
    Journey *items = NULL;
    size_t count = 0;
    size_t capacity = 0;

    for (const SolvedSeries *series = backtest->series; series < backtest->series + backtest->count;
         series++)
    {
        const Events *events = &series->events;

        if (series->fold == fold || events->frame.srid != srid)
            continue;
        GROW(items, capacity, count + (size_t)events->site_count);
        for (int i = 0; i < events->site_count; i++)
            if (!same_point(events->sites[i].at, series->anchor))
                items[count++] = (Journey){series->anchor, events->sites[i].at, 1};
        host_tick();
    }
    *journeys = journeys_prepare(items, (int)count);
    host_free(items);
    return journeys;
}

static void list_tested(FoldLessons *lessons, int fold)
{
    const Backtest *backtest = lessons->backtest;

    lessons->tested = NEW(SolvedSeries *, backtest->count);
    lessons->journeys = NEW(const Journeys *, backtest->count);
    for (SolvedSeries *series = backtest->series; series < backtest->series + backtest->count;
         series++)
    {
        int srid = series->events.frame.srid;
        int alike = lessons->count - 1;

        if (series->fold != fold || !is_tested(backtest, series))
            continue;
        while (alike >= 0 && lessons->tested[alike]->events.frame.srid != srid)
            alike--;
        lessons->journeys[lessons->count] =
            alike >= 0 ? lessons->journeys[alike] : journeys_outside(backtest, fold, srid);
        lessons->tested[lessons->count++] = series;
        host_tick();
    }
}

void backtest_fold(const Backtest *backtest, int fold)
{
    FoldLessons lessons = {.backtest = backtest};
    Casebook pooled = {0};
    TypedCasebook typed = {0};
    BayesModel calibrated;
    const bool *skipped = backtest->skipped;
    bool learns =
        !(skipped[METHOD_CALIBRATED] && skipped[METHOD_JOURNEYS] && skipped[METHOD_TYPED]);

    for (const SolvedSeries *series = backtest->series; series < backtest->series + backtest->count;
         series++)
        if (learns && series->fold != fold && is_tested(backtest, series))
        {
            casebook_add(&pooled, &series->events, series->anchor);
            if (!skipped[METHOD_TYPED])
                typed_casebook_add(&typed, &series->events, series->anchor, series->type);
            host_tick();
        }
    if (!casebook_is_empty(&pooled))
    {
        calibrated = calibrate(&pooled, NULL);
        lessons.calibrated = &calibrated;
        lessons.types = calibrate_types(&typed, &calibrated);
    }
    list_tested(&lessons, fold);
    parallel_for(lessons.count * SEARCH_METHODS, 2e7 * lessons.count, try_method, &lessons);
}
