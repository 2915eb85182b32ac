#include "core/engine/faint_sums.h"

#include "core/host/parallel.h"

/* A term whose logarithm is this far below another's adds nothing to it. */
#define NEGLIGIBLE_LOG 36.0

enum
{
    BLOCK = 32 /* cells along the side of a block, which shares one list of sources */
};

typedef struct
{
    const Field *field;
    Surface *sums;
} FaintJob;

double field_log_sum(const Field *field, const Frame *frame, Point place)
{
    double most = -INFINITY;
    double sum = 0; /* of the terms over the largest */

    for (int i = 0; i < field->count; i++)
    {
        double distance = frame_distance(frame, field->metric, field->sources[i].at, place);
        double term = log(field->sources[i].weight) + curve_log_at(&field->curve, distance);

        if (term > most)
        {
            sum = sum * exp(most - term) + 1;
            most = term;
        }
        else if (term > most - NEGLIGIBLE_LOG)
            sum += exp(term - most);
        host_tick_at((size_t)i);
    }
    return most + log(sum);
}

/* The field without the sources that are negligible everywhere in a box. `kept` receives them. */
static Field field_near(const Field *field, const Frame *frame, Box box, FieldSource *kept)
{
    Point middle = box_middle(box);
    double radius = 0;
    double assured = -INFINITY;
    Field near = *field;

    for (int i = 0; i < 4; i++)
        radius = greater(radius, frame_distance(frame, field->metric, middle,
                                                (Point){i & 1 ? box.left : box.right,
                                                        i & 2 ? box.bottom : box.top}));
    near.sources = kept;
    near.count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < field->count; i++)
        {
            FieldSource source = field->sources[i];
            double distance = frame_distance(frame, field->metric, source.at, middle);
            double from = greater(distance - radius, 0);
            double log_weight = log(source.weight);

            if (pass == 0)
                assured = greater(
                    assured, log_weight + curve_log_least(&field->curve, from, distance + radius));
            else if (log_weight + curve_log_most(&field->curve, from, distance + radius) >=
                     assured - NEGLIGIBLE_LOG)
                kept[near.count++] = source;
            host_tick_at((size_t)i);
        }
    return near;
}

static void take_row_of_blocks(void *context, int index)
{
    const FaintJob *job = context;
    const Grid *grid = &job->sums->grid;
    FieldSource *kept = NEW(FieldSource, job->field->count);
    int top = index * BLOCK;
    int bottom = (int)lesser(top + BLOCK, grid->rows);

    for (int left = 0; left < grid->columns; left += BLOCK)
    {
        int right = (int)lesser(left + BLOCK, grid->columns);
        Box box = box_with(box_at(grid_center(grid, left, top)),
                           grid_center(grid, right - 1, bottom - 1));
        Field near = {0};

        for (int row = top; row < bottom; row++)
            for (int column = left; column < right; column++)
            {
                double *sum =
                    &job->sums->wide[(size_t)row * (size_t)grid->columns + (size_t)column];

                if (*sum < FAINT_WIDE_SUM && !near.sources)
                    near = field_near(job->field, &grid->frame, box, kept);
                *sum = *sum < FAINT_WIDE_SUM
                           ? field_log_sum(&near, &grid->frame, grid_center(grid, column, row))
                           : log(*sum);
                host_tick();
            }
    }
    host_free(kept);
}

void field_take_logarithms(const Field *field, Surface *sums)
{
    FaintJob job = {field, sums};

    parallel_for((sums->grid.rows + BLOCK - 1) / BLOCK, 50 * (double)grid_cells(&sums->grid),
                 take_row_of_blocks, &job);
}
