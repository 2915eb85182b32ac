#include "core/studies/event_surfaces.h"

#include <string.h>

#include "core/engine/surface_arithmetic.h"
#include "core/engine/running_sums.h"

#define MAX_PROFILES 1e6
#define MAX_PROFILE_CELLS 1e11

/* Past this, a thread shares one profile's cells and does not hold grids of its own. */
#define MOST_CELLS_A_TASK 2e6

/* EventSurfaces vanish under 1e-307, which a sum above this cannot feel. */
#define LEAST_SUM 1e-280

/* The least score, as a share of the best, that each pixel type holds. */
#define LEAST_NARROW 1e-37
#define LEAST_WIDE 1e-300

EventSurfaces event_surfaces_of(const Events *events, const ProfilePlan *plan, const Map *map)
{
    Field field = profile_field(events, plan);
    EventSurfaces terms = {.map = map, .field = field};

    for (int site = 0; site < events->site_count; site++)
        terms.total_weight += events->sites[site].weight;
    scale_field(&terms.field, COMBINE_SUM, SCALE_RELATIVE,
                engine_distances(&terms.field, &map->grid), true);
    host_free((void *)terms.field.sources);
    host_free((void *)field.sources);
    terms.field.sources = NULL;
    return terms;
}

Surface empty_event_sum(const EventSurfaces *terms)
{
    const Grid *grid = &terms->map->grid;
    Surface sum = surface_new(grid, true);
    size_t columns = (size_t)grid->columns;

    for (size_t start = 0; start < grid_cells(grid); start += columns)
    {
        memset(sum.wide + start, 0, columns * sizeof(double));
        host_tick();
    }
    sum.complete = true;
    surface_keep(&sum, terms->map->inside);
    return sum;
}

void fill_event_surface(const EventSurfaces *terms, const Event *event, Surface *term)
{
    FieldSource source = {event->at, greater(event->weight / terms->total_weight, 1e-307)};
    Field field = terms->field;

    field.sources = &source;
    field.count = 1;
    engine_fill(&field, term);
}

const Surface *event_sum_scores(const Surface *sum, Surface *narrow)
{
    Range range = surface_range(sum);

    if (range.low < LEAST_SUM || range.low / range.high < LEAST_WIDE)
        return NULL;
    if (range.low / range.high < LEAST_NARROW)
        return sum;
    sum_narrow(sum, range.high, narrow);
    return narrow;
}

Events events_of_part(const Events *events, int count, int left_out)
{
    bool *kept = NEW(bool, events->count);

    for (int i = 0; i < events->count; i++)
        kept[i] = i < count && i != left_out;

    Events part = events_subset(events, kept);

    host_free(kept);
    return part;
}

void study_require_size(double profiles, const Grid *grid, const char *hint)
{
    if (profiles > MAX_PROFILES || profiles * (double)grid_cells(grid) > MAX_PROFILE_CELLS)
        host_fail(FAULT_LIMIT, hint,
                  "%.0f profiles of %zu cells are past the limit of a million profiles and 100 "
                  "billion cells in all",
                  profiles, grid_cells(grid));
}

void study_run(int tasks, int profiles, const Grid *grid, Task task, void *context)
{
    double cells = (double)grid_cells(grid);

    if (cells <= MOST_CELLS_A_TASK && tasks > 1)
        parallel_for(tasks, (20e3 + 3 * cells) * tasks * profiles, task, context);
    else
        for (int index = 0; index < tasks; index++)
            task(context, index);
}
