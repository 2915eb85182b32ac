#include "core/studies/movement.h"

#include "core/host/host.h"

#define ZONE_SHARE 0.05

static Runs best_runs(const Surface *surface, double own_area)
{
    double threshold = zone_threshold(surface, RULE_AREA, ZONE_SHARE);

    if (own_area > 0)
        threshold = greater(threshold, zone_threshold(surface, RULE_SIZE, ZONE_SHARE * own_area));
    return band_runs(surface, band_from(threshold));
}

static Box run_box(const Grid *grid, Run run)
{
    return (Box){grid->left + run.first * grid->cell_width,
                 grid->top - (run.row + 1) * grid->cell_height,
                 grid->left + run.end * grid->cell_width, grid->top - run.row * grid->cell_height};
}

/* In square coordinate units. */
static double shared_area(const Grid *grid, const Runs *runs, const Grid *other_grid,
                          const Runs *others)
{
    double area = 0;
    size_t first = 0;
    size_t steps = 0;

    for (size_t i = 0; i < runs->count; i++)
    {
        Box box = run_box(grid, runs->items[i]);

        for (size_t j = first; j < others->count; j++)
        {
            Box other = run_box(other_grid, others->items[j]);

            host_tick_at(steps++);
            if (other.top <= box.bottom)
                break;
            if (other.bottom >= box.top)
                first = j + 1;
            else
                area += (lesser(box.top, other.top) - greater(box.bottom, other.bottom)) *
                        greater(lesser(box.right, other.right) - greater(box.left, other.left), 0);
        }
    }
    return area;
}

Influence surface_movement(const Surface *before, const Surface *after, double own_area)
{
    const Grid *grid = &after->grid;
    Grid old_grid = before->grid;
    size_t old_peak = surface_peak(before);
    size_t peak = surface_peak(after);

    if (old_grid.frame.srid != grid->frame.srid || old_peak == NO_CELL || peak == NO_CELL)
        return (Influence){NAN, NAN};
    old_grid.left += frame_unwrap(&grid->frame, old_grid.frame.middle).x - old_grid.frame.middle.x;

    Runs old_zone = best_runs(before, own_area);
    Runs zone = best_runs(after, own_area);
    /* Summed as the shared area is, so that equal zones overlap by exactly 1. */
    double shared = shared_area(grid, &zone, &old_grid, &old_zone);
    double both = shared_area(grid, &zone, grid, &zone) +
                  shared_area(&old_grid, &old_zone, &old_grid, &old_zone);

    host_free(zone.items);
    host_free(old_zone.items);
    return (Influence){frame_distance(&grid->frame, METRIC_EUCLIDEAN,
                                      cell_center(&old_grid, old_peak), cell_center(grid, peak)),
                       lesser(shared / (both - shared), 1)};
}
