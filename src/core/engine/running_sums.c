#include "core/engine/running_sums.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

enum
{
    PIECE = 1 << 16 /* cells between ticks */
};

typedef enum
{
    STEP_ADD,
    STEP_ADD_SPLIT,
    STEP_TAKE_OUT,
    STEP_NARROW
} StepKind;

typedef struct
{
    StepKind kind;
    double factor;
    double *sum, *largest, *term;
    float *narrow;
} SumStep;

KERNEL void add_split(double *restrict largest, double *restrict rest, const double *restrict term,
                      double more_copies, size_t count)
{
    for (size_t i = 0; i < count; i++)
    {
        rest[i] += lesser(largest[i], term[i]) + more_copies * term[i];
        largest[i] = greater(largest[i], term[i]);
    }
}

KERNEL void take_out(const double *restrict largest, const double *restrict rest,
                     double *restrict term, size_t count)
{
    /* The difference is exactly 0 where the term is the largest, and never negative. */
    for (size_t i = 0; i < count; i++)
        term[i] = rest[i] + (largest[i] - term[i]);
}

KERNEL void step_kernel(SumStep step, size_t first, size_t count)
{
    if (step.kind == STEP_ADD)
        for (size_t i = first; i < first + count; i++)
            step.sum[i] += step.term[i];
    else if (step.kind == STEP_ADD_SPLIT)
        add_split(step.largest + first, step.sum + first, step.term + first, step.factor, count);
    else if (step.kind == STEP_TAKE_OUT)
        take_out(step.largest + first, step.sum + first, step.term + first, count);
    else
        for (size_t i = first; i < first + count; i++)
            step.narrow[i] = (float)(step.sum[i] * step.factor);
}

VECTOR_FUNCTION(step_piece, step_kernel, (SumStep step, size_t first, size_t count),
                (step, first, count))

static void run_step(const Grid *grid, SumStep step)
{
    size_t cells = grid_cells(grid);

    for (size_t first = 0; first < cells; first += PIECE)
    {
        step_piece(step, first, cells - first < PIECE ? cells - first : PIECE);
        host_tick();
    }
}

void sum_add(Surface *sum, const Surface *term)
{
    run_step(&sum->grid, (SumStep){.kind = STEP_ADD, .sum = sum->wide, .term = term->wide});
}

void split_sum_add(SplitSum *sum, const Surface *term, int copies)
{
    run_step(&term->grid, (SumStep){STEP_ADD_SPLIT, copies - 1, sum->rest.wide, sum->largest.wide,
                                    term->wide, NULL});
}

void split_sum_without(const SplitSum *sum, Surface *term)
{
    run_step(&term->grid,
             (SumStep){STEP_TAKE_OUT, 0, sum->rest.wide, sum->largest.wide, term->wide, NULL});
    term->complete = sum->rest.complete;
}

void sum_narrow(const Surface *sum, double divisor, Surface *narrow)
{
    run_step(&sum->grid,
             (SumStep){STEP_NARROW, 1 / divisor, sum->wide, NULL, NULL, narrow->narrow});
    narrow->complete = sum->complete;
}
