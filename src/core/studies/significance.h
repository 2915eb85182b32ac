/*
 * Monte Carlo tests of a series against random ones (Hope 1968). Each run has its own random
 * stream, so results depend on neither the thread count nor the number of later runs.
 */
#ifndef GEOPROF_SIGNIFICANCE_H
#define GEOPROF_SIGNIFICANCE_H

#include "core/geometry/background.h"
#include "core/models/model.h"

enum
{
    DEFAULT_RUNS = 999,
    MAX_RUNS = 1000000
};

typedef enum
{
    STATISTIC_ANCHOR_SCORE,
    STATISTIC_PEAK_SCORE,
    STATISTIC_MNND,
    STATISTIC_MEAN_CENTER_DISTANCE,
    STATISTIC_CMD_DISTANCE,
    STATISTIC_COUNT
} Statistic;

typedef struct
{
    const Point *anchor; /* may be NULL */
    int runs;
    int64_t seed;
    const Background *background; /* where the runs are drawn from; NULL for uniform ground */
} ChanceOptions;

typedef struct
{
    double *samples; /* one for each run; NULL if this test was not made */
    double observed;
    double null_mean;
    double null_sd;    /* NaN for one run */
    double z;          /* NaN if the runs do not differ */
    double percentile; /* the share of runs below `observed`, ties counting half */
    double p_value;
} ChanceTest;

/* As SQL shows it, such as "peak_score". */
const char *statistic_name(Statistic statistic);

/* Refuses too many runs for these events. Call it before a fit that may be slow. */
void chance_require_size(const Events *events, int runs);

/*
 * Fills `tests` by Statistic, on the map that `grid` planned for the fit. Three need an anchor, and
 * mnnd needs two sites. An area must be valid polygons that do not overlap: dissolve_area in
 * pg/common/study_area.h makes them so. Not inside a task.
 */
void test_against_chance(const Fit *fit, const Map *map, const GridOptions *grid,
                         const ChanceOptions *options, ChanceTest tests[STATISTIC_COUNT]);

#endif
