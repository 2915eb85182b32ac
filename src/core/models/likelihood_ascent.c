#include "core/models/likelihood_ascent.h"

#include "core/geometry/point.h"
#include "core/host/host.h"

#include <string.h>

/* A round that adds less than this to the log posterior is the last. */
#define LEAST_GAIN 0.02

/* No unknown moves farther in a round, as the curvature holds only nearby. */
#define LONGEST_STEP 1.5

enum
{
    MOST_ROUNDS = 40,
    MOST_HALVINGS = 6,
    SIZE = MOST_ASCENT_UNKNOWNS
};

static double log_posterior(const Likelihood *likelihood, const double *unknowns,
                            const double *logs)
{
    double total = 0;

    for (int i = 0; i < likelihood->trials; i++)
        total += likelihood->weights[i] * logs[i];
    for (int i = 0; i < likelihood->unknowns; i++)
        total -= unknowns[i] * unknowns[i] / 2;
    return total;
}

/* Gauss-Jordan elimination, in place of `right`. A positive definite matrix needs no pivoting. */
static void solve(double matrix[SIZE][SIZE], double *right, int count)
{
    for (int pivot = 0; pivot < count; pivot++)
        for (int row = 0; row < count; row++)
        {
            double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];

            for (int column = pivot; column < count; column++)
                matrix[row][column] -= factor * matrix[pivot][column];
            right[row] -= factor * right[pivot];
        }
    for (int row = 0; row < count; row++)
        right[row] /= matrix[row][row];
}

static void find_step(const Likelihood *likelihood, const double *unknowns, const double *slopes,
                      double *step)
{
    int count = likelihood->unknowns;
    double curvature[SIZE][SIZE] = {{0}};
    double longest = LONGEST_STEP;

    for (int row = 0; row < count; row++)
    {
        curvature[row][row] = 1;
        step[row] = -unknowns[row];
    }
    for (int trial = 0; trial < likelihood->trials; trial++, slopes += count)
        for (int row = 0; row < count; row++)
        {
            double slope = likelihood->weights[trial] * slopes[row];

            step[row] += slope;
            for (int column = 0; column < count; column++)
                curvature[row][column] += slope * slopes[column];
        }
    solve(curvature, step, count);
    for (int row = 0; row < count; row++)
        longest = greater(longest, fabs(step[row]));
    for (int row = 0; row < count; row++)
        step[row] *= LONGEST_STEP / longest;
}

/* Moves along the step, or a part of it, and returns the gain. 0 if no part gains. */
static double take_step(const Likelihood *likelihood, const double *step, double *unknowns,
                        double *logs)
{
    double before = log_posterior(likelihood, unknowns, logs);
    double tried[SIZE] = {0};

    for (int halving = 0; halving <= MOST_HALVINGS; halving++)
    {
        for (int i = 0; i < likelihood->unknowns; i++)
            tried[i] = unknowns[i] + ldexp(step[i], -halving);
        likelihood->measure(likelihood->context, tried, logs, NULL);

        double gain = log_posterior(likelihood, tried, logs) - before;

        if (gain > 0)
        {
            memcpy(unknowns, tried, (size_t)likelihood->unknowns * sizeof *tried);
            return gain;
        }
    }
    return 0;
}

void likelihood_ascend(const Likelihood *likelihood, double *unknowns)
{
    double *logs = NEW(double, likelihood->trials);
    double *slopes = NEW(double, (size_t)likelihood->trials *(size_t)likelihood->unknowns);
    double gain = INFINITY;

    for (int round = 0; round < MOST_ROUNDS && gain > LEAST_GAIN; round++)
    {
        double step[SIZE] = {0};

        likelihood->measure(likelihood->context, unknowns, logs, slopes);
        find_step(likelihood, unknowns, slopes, step);
        gain = take_step(likelihood, step, unknowns, logs);
        host_tick();
    }
    host_free(slopes);
    host_free(logs);
}
