/*
 * The areas wanted run from a house to a country, so the ground is sampled at every scale. A square
 * that holds all the ground in question is cut into cells and scored. The best quarter of them are
 * each cut in four and scored again, and so on, until they are finer than the best place needs.
 * Every cell that was not cut is a sample of its own area, so the edge of any search is crossed by
 * cells that are small beside it.
 *
 * A peak narrower than a cell could hide between cell centres. So a cell is ranked by the best
 * score of any site or top place in it too, and brings its neighbours along when it is cut.
 */
#include "core/studies/search_area.h"

#include <string.h>

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/sort.h"

enum
{
    FIRST_SIDE = 64,
    LEVEL_CELLS = FIRST_SIDE * FIRST_SIDE,
    TABLE_SLOTS = 4 * LEVEL_CELLS,
    MOST_LEVELS = 40,
    MOST_DOUBLINGS = 24,
    EDGE_PROBES = 64,
    MOST_PROBES = 1024,
    NEARBY_SAMPLES = 8
};

typedef struct
{
    int64_t column, row;
} QuadCell;

typedef struct
{
    QuadCell cells[LEVEL_CELLS];
    int count;
    Point size;
    int16_t slots[TABLE_SLOTS]; /* a hash table of the cells' positions, plus 1 */
    Point centers[LEVEL_CELLS];
    double scores[LEVEL_CELLS];
    bool cut[LEVEL_CELLS];
} QuadLevel;

typedef struct
{
    const Fit *fit;
    Box square;
    Point probes[MOST_PROBES + 1];
    double probe_scores[MOST_PROBES + 1];
    int probe_count;
    Keyed *samples; /* minus the score, and an index into `areas` */
    double *areas;
    size_t count;
} GroundSamples;

/* Doubles the margin round the places until its edge scores under all of them. */
static Box enclosing_square(const Fit *fit, Box places, double worst)
{
    const Frame *frame = &fit->events->frame;
    double margin = greater((places.right - places.left) * frame->x_metres,
                            (places.top - places.bottom) * frame->y_metres);
    Box box = places;

    margin = margin > 0 ? margin : 1;
    for (int doubling = 0; doubling < MOST_DOUBLINGS; doubling++)
    {
        Point edge[EDGE_PROBES];
        double scores[EDGE_PROBES];
        bool closed = true;

        box = frame_widen(frame, METRIC_EUCLIDEAN, places, ldexp(margin, doubling),
                          ldexp(margin, doubling));
        for (int i = 0; i < EDGE_PROBES; i++)
        {
            double along = (i - i % 4) / (double)EDGE_PROBES;
            double across = i % 2;

            edge[i] = (Point){box.left + (i % 4 < 2 ? along : across) * (box.right - box.left),
                              box.bottom + (i % 4 < 2 ? across : along) * (box.top - box.bottom)};
        }
        fit_log_scores(fit, edge, EDGE_PROBES, scores);
        for (int i = 0; i < EDGE_PROBES; i++)
            closed &= scores[i] < worst;
        if (closed)
            break;
    }
    return box;
}

/* The slot that holds the cell, or the empty one where it would go. */
static int16_t *slot_of(QuadLevel *level, QuadCell cell)
{
    Random hash = {(uint64_t)cell.column * 0x9E3779B1U + (uint64_t)cell.row};

    for (uint64_t slot = random_bits(&hash);; slot++)
    {
        int16_t *held = &level->slots[slot % TABLE_SLOTS];

        if (*held == 0 || (level->cells[*held - 1].column == cell.column &&
                           level->cells[*held - 1].row == cell.row))
            return held;
    }
}

/* Each sample is set off from its centre, so that no ridge along the grid meets all or none. */
static void score_level(const GroundSamples *ground, QuadLevel *level)
{
    memset(level->slots, 0, sizeof level->slots);
    for (int i = 0; i < level->count; i++)
    {
        QuadCell cell = level->cells[i];
        double x = 0.7548776662 * (double)cell.row + 0.5;
        double y = 0.5698402910 * (double)cell.column + 0.5;

        *slot_of(level, cell) = (int16_t)(i + 1);
        level->cut[i] = false;
        level->centers[i] =
            (Point){ground->square.left + ((double)cell.column + x - floor(x)) * level->size.x,
                    ground->square.bottom + ((double)cell.row + y - floor(y)) * level->size.y};
    }
    fit_log_scores(ground->fit, level->centers, (size_t)level->count, level->scores);
}

static void choose_cuts(const GroundSamples *ground, QuadLevel *level)
{
    Keyed *order = NEW(Keyed, level->count);
    int cuts = 0;

    for (int i = 0; i < level->count; i++)
        order[i] = (Keyed){-level->scores[i], (size_t)i};
    for (int i = 0; i < ground->probe_count; i++)
    {
        int held = *slot_of(
            level,
            (QuadCell){(int64_t)((ground->probes[i].x - ground->square.left) / level->size.x),
                       (int64_t)((ground->probes[i].y - ground->square.bottom) / level->size.y)});

        if (held > 0)
            order[held - 1].key = lesser(order[held - 1].key, -ground->probe_scores[i]);
    }
    sort_keyed(order, (size_t)level->count);
    for (int i = 0; i < level->count && cuts + 9 <= LEVEL_CELLS / 4; i++)
        for (int near = 0; near < 9; near++)
        {
            QuadCell cell = level->cells[order[i].index];
            int held =
                *slot_of(level, (QuadCell){cell.column + near % 3 - 1, cell.row + near / 3 - 1});

            if (held == 0 || level->cut[held - 1])
                continue;
            level->cut[held - 1] = true;
            cuts++;
        }
    host_free(order);
}

/* Keeps the cells that are not cut as samples, and makes the quarters of the rest the next level.
 */
static void descend(GroundSamples *ground, const QuadLevel *level, QuadLevel *next)
{
    const Frame *frame = &ground->fit->events->frame;
    double area = 0;

    next->count = 0;
    next->size = (Point){level->size.x / 2, level->size.y / 2};
    for (int i = 0; i < level->count; i++)
    {
        QuadCell cell = level->cells[i];
        double bottom = ground->square.bottom + (double)cell.row * level->size.y;

        for (int part = 0; level->cut[i] && part < 4; part++)
            next->cells[next->count++] =
                (QuadCell){2 * cell.column + part % 2, 2 * cell.row + part / 2};
        if (level->cut[i])
            continue;
        if (area == 0 || frame->ground != GROUND_PLANE)
            area = frame_area(frame, (Box){0, bottom, level->size.x, bottom + level->size.y});
        ground->samples[ground->count] = (Keyed){-level->scores[i], ground->count};
        ground->areas[ground->count++] = area;
    }
}

/* Whether the best place's ground fills enough of the level's cells to be measured by them. */
static bool resolves(const QuadLevel *level, double best)
{
    int above = 0;

    for (int i = 0; i < level->count; i++)
        above += level->scores[i] >= best;
    return above > level->count / 4;
}

static void sample_ground(GroundSamples *ground, double best)
{
    QuadLevel *levels = NEW(QuadLevel, 2);
    const Frame *frame = &ground->fit->events->frame;
    /* Finer cells than these could not be told apart by their coordinates. */
    double finest = 1e-13 * (fabs(frame->middle.x) + fabs(frame->middle.y));

    levels->count = LEVEL_CELLS;
    levels->size = (Point){(ground->square.right - ground->square.left) / FIRST_SIDE,
                           (ground->square.top - ground->square.bottom) / FIRST_SIDE};
    for (int i = 0; i < LEVEL_CELLS; i++)
        levels->cells[i] = (QuadCell){i % FIRST_SIDE, i / FIRST_SIDE};
    for (int depth = 0; levels[depth % 2].count > 0; depth++)
    {
        QuadLevel *level = &levels[depth % 2];

        score_level(ground, level);
        if (depth + 1 < MOST_LEVELS && lesser(level->size.x, level->size.y) > finest &&
            !resolves(level, best))
            choose_cuts(ground, level);
        descend(ground, level, &levels[(depth + 1) % 2]);
    }
    host_free(levels);
}

static void choose_probes(GroundSamples *ground, Point best_place)
{
    const Events *events = ground->fit->events;
    int stride = (events->site_count - 1) / MOST_PROBES + 1;

    ground->probes[ground->probe_count++] = best_place;
    for (int i = 0; i < events->site_count; i += stride)
        ground->probes[ground->probe_count++] = events->sites[i].at;
    fit_log_scores(ground->fit, ground->probes, (size_t)ground->probe_count, ground->probe_scores);
}

/*
 * The last sample that scores at least as high, or else the best one. Places often come in order,
 * so the search starts from the last answer.
 */
static size_t last_sample_above(const GroundSamples *ground, size_t last, double log_score)
{
    size_t span = ground->count - last < NEARBY_SAMPLES ? ground->count - last : NEARBY_SAMPLES;

    if (ground->samples[last].key > -log_score ||
        ground->samples[last + span - 1].key <= -log_score)
    {
        last = 0;
        span = ground->count;
    }
    for (; span > 1; span -= span / 2)
        last += ground->samples[last + span / 2].key <= -log_score ? span / 2 : 0;
    return last;
}

double *search_areas(const Fit *fit, const Point *places, const double *log_scores, size_t count)
{
    double *areas = NEW(double, count);
    Box extent = fit->events->extent;
    double worst = INFINITY;
    size_t best = 0;

    for (size_t i = 0; i < count; i++)
    {
        areas[i] = NAN;
        host_tick_at(i);
        if (!isfinite(log_scores[i]))
            continue;
        best = isfinite(worst) && log_scores[best] >= log_scores[i] ? best : i;
        worst = lesser(worst, log_scores[i]);
        extent = box_with(extent, places[i]);
    }
    if (!isfinite(worst))
        return areas;

    GroundSamples *ground = NEW(GroundSamples, 1);

    *ground = (GroundSamples){fit, enclosing_square(fit, extent, worst),
                              .samples = NEW(Keyed, MOST_LEVELS * LEVEL_CELLS),
                              .areas = NEW(double, MOST_LEVELS *LEVEL_CELLS)};
    choose_probes(ground, places[best]);
    sample_ground(ground, log_scores[best]);
    sort_keyed(ground->samples, ground->count);

    double *totals = NEW(double, ground->count);

    for (size_t i = 0; i < ground->count; i++)
        totals[i] = (i > 0 ? totals[i - 1] : 0) + ground->areas[ground->samples[i].index];
    for (size_t i = 0, last = 0; i < count; i++)
    {
        if (isfinite(log_scores[i]))
            areas[i] = totals[last = last_sample_above(ground, last, log_scores[i])];
        host_tick_at(i);
    }
    host_free(totals);
    host_free(ground->areas);
    host_free(ground->samples);
    host_free(ground);
    return areas;
}
