/*
 * Monte Carlo tests of a series against sites scattered at random (Hope 1968). Each run has its own
 * random stream, so results depend on neither the thread count nor the number of later runs.
 */
#ifndef GEOPROF_SIGNIFICANCE_H
#define GEOPROF_SIGNIFICANCE_H

#include "core/models/profile.h"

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
    const ProfilePlan *plan; /* the series' own, if it is made already: planning raises notices */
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

/*
 * Fills `tests` by Statistic. Three need an anchor, and mnnd needs two sites. False if the series
 * is too thin to profile. The curve is Rossmo's, summed. An area must be valid polygons that do
 * not overlap: dissolve_area in pg/study_area.h makes them so. Not inside a task.
 */
bool test_against_chance(const Events *events, const ProfileOptions *profile,
                         const GridOptions *grid, const ChanceOptions *options,
                         ChanceTest tests[STATISTIC_COUNT]);

#endif
