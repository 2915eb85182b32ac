#include "core/engine/engine.h"

#include "core/engine/fill_methods.h"
#include "core/host/host.h"

enum
{
    BATCH = 256
};

void engine_fill(const Field *field, Surface *surface)
{
    if (field->metric == METRIC_EUCLIDEAN)
        fill_by_tiles(field, surface);
    else
        fill_by_sweep(field, surface);
    surface->complete = true;
}

double engine_at(const Field *field, const Frame *frame, Point place)
{
    double values[BATCH];
    double total = 0;

    for (int first = 0; first < field->count; first += BATCH)
    {
        int count = field->count - first < BATCH ? field->count - first : BATCH;

        for (int i = 0; i < count; i++)
            values[i] = frame_distance(frame, field->metric, field->sources[first + i].at, place) /
                        source_width(field, first + i);
        curve_apply(&field->curve, field->logarithms, values, (size_t)count);
        for (int i = 0; i < count; i++)
            total += field->sources[first + i].weight * values[i];
        host_tick();
    }
    return total;
}

double field_weight(const Field *field)
{
    double total = 0;

    for (int i = 0; i < field->count; i++)
        total += field->sources[i].weight;
    return total;
}

/* The errors of logarithms add up, and fall with the eighth power of the side. */
double field_strictness(const Field *field)
{
    return field->logarithms ? greater(pow(field_weight(field) / 8, 1.0 / 8), 1) : 1;
}

Range engine_distances(const Field *field, const Grid *grid)
{
    const Frame *frame = &grid->frame;
    Point first = grid_center(grid, 0, 0);
    Point last = grid_center(grid, grid->columns - 1, grid->rows - 1);
    bool curved = field->metric == METRIC_EUCLIDEAN && frame->ground != GROUND_PLANE;
    double shear = field->metric == METRIC_EUCLIDEAN ? fabs(frame->skew) : 0;
    Range range = {INFINITY, 0};

    for (int i = 0; i < field->count; i++)
    {
        Point at = field->sources[i].at;
        Point near = {clamped(at.x, first.x, last.x), clamped(at.y, last.y, first.y)};
        Point far = {2 * at.x < first.x + last.x ? last.x : first.x,
                     2 * at.y < first.y + last.y ? first.y : last.y};
        double least = near.x == at.x && near.y == at.y
                           ? 0
                           : frame_distance(frame, field->metric, at, near) * (1 - 2 * shear);
        double most = frame_distance(frame, curved ? METRIC_MANHATTAN : field->metric, at, far);

        /* Only a guess over the earth, where nothing relies on these for its accuracy. */
        range.low = lesser(range.low, greater(least, 0) / source_width(field, i));
        range.high = greater(range.high, most * (1 + 2 * shear) / source_width(field, i));
        host_tick_at((size_t)i);
    }
    if (curved || shear > 0.3)
        range.low = 0;
    return range;
}
