/*
 * A field's sums at scattered places: each source in turn, over a block of places in vector lanes.
 */
#include "core/engine/fill_methods.h"
#include "core/engine/vector.h"
#include "core/host/host.h"

/* Up to this share of the earth's diameter, three terms turn a chord into an arc within 1e-10. */
#define LONGEST_SHORT_CHORD 0.03

enum
{
    BLOCK = 256
};

typedef struct
{
    size_t count;
    double x[BLOCK], y[BLOCK], z[BLOCK];
} PositionBlock;

/* In metres, on the axes along which the metric measures. */
static Position position_for(const Frame *frame, Metric metric, Point at)
{
    if (metric == METRIC_EUCLIDEAN)
        return frame_position(frame, at);
    return (Position){(at.x - frame->middle.x) * frame->x_metres,
                      (at.y - frame->middle.y) * frame->y_metres, 0};
}

KERNEL void chords_to_arcs(const Frame *frame, double *restrict lengths, size_t count)
{
    double half = 1 / (2 * frame->radius);
    int long_ones = 0;

    for (size_t i = 0; i < count; i++)
    {
        double sine = lengths[i] * half;

        long_ones += sine > LONGEST_SHORT_CHORD;
        /* A long one is marked by its sign, and left for the loop below. */
        lengths[i] *= sine > LONGEST_SHORT_CHORD
                          ? -1
                          : 1 + sine * sine * (1.0 / 6 + sine * sine * (3.0 / 40));
    }
    for (size_t i = 0; long_ones > 0 && i < count; i++)
        lengths[i] = lengths[i] < 0 ? frame_arc(frame, -lengths[i]) : lengths[i];
}

KERNEL void add_source_kernel(const Field *field, const Frame *frame, int source, Position from,
                              const PositionBlock *restrict block, double *restrict sums)
{
    double values[BLOCK];
    double narrowness = 1 / source_width(field, source);
    double weight = field->sources[source].weight;
    Metric metric = field->metric;
    size_t count = block->count;

    for (size_t i = 0; i < count; i++)
    {
        double x = fabs(block->x[i] - from.x);
        double y = fabs(block->y[i] - from.y);
        double z = block->z[i] - from.z;

        values[i] = metric == METRIC_EUCLIDEAN   ? sqrt(x * x + y * y + z * z)
                    : metric == METRIC_MANHATTAN ? x + y
                                                 : greater(x, y);
    }
    if (metric == METRIC_EUCLIDEAN && frame->ground != GROUND_PLANE)
        chords_to_arcs(frame, values, count);
    for (size_t i = 0; field->widths && i < count; i++)
        values[i] *= narrowness;
    curve_apply(&field->curve, field->logarithms, values, count);
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

VECTOR_FUNCTION(add_source, add_source_kernel,
                (const Field *field, const Frame *frame, int source, Position from,
                 const PositionBlock *block, double *sums),
                (field, frame, source, from, block, sums))

void engine_at_places(const Field *field, const Frame *frame, const Point *places, size_t count,
                      double *sums)
{
    Position *sources = NEW(Position, field->count);
    PositionBlock block;

    for (int i = 0; i < field->count; i++)
    {
        sources[i] = position_for(frame, field->metric, field->sources[i].at);
        host_tick_at((size_t)i);
    }
    for (size_t first = 0; first < count; first += BLOCK)
    {
        block.count = count - first < BLOCK ? count - first : BLOCK;
        for (size_t i = 0; i < block.count; i++)
        {
            Position at = position_for(frame, field->metric, places[first + i]);

            block.x[i] = at.x;
            block.y[i] = at.y;
            block.z[i] = at.z;
            sums[first + i] = 0;
        }
        for (int source = 0; source < field->count; source++)
        {
            add_source(field, frame, source, sources[source], &block, sums + first);
            host_tick();
        }
    }
    host_free(sources);
}
