/*
 * Minimises a function of a few numbers without derivatives (Nelder and Mead 1965).
 */
#ifndef GEOPROF_SIMPLEX_H
#define GEOPROF_SIMPLEX_H

enum
{
    MAX_UNKNOWNS = 8
};

/* May return NaN or infinity where the numbers make no sense. */
typedef double (*Misfit)(const void *context, const double *unknowns);

/*
 * Moves `unknowns`, on which a step of 1 should be a large one, to a local minimum and returns its
 * cost. It stops when a step gains less than `tolerance`, or after a few thousand steps.
 */
double simplex_minimize(Misfit cost, const void *context, double *unknowns, int count,
                        double tolerance);

#endif
