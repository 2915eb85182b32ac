/*
 * Cross-validates the ways of finding an anchor on solved series. Each series is searched for by
 * every method on one map, with whatever a method learns taken from the other folds.
 */
#ifndef GEOPROF_BACKTEST_H
#define GEOPROF_BACKTEST_H

#include "core/models/offender_types.h"

typedef enum
{
    METHOD_ROSSMO,
    METHOD_CENTER,
    METHOD_RINGS,
    METHOD_BAYES,
    METHOD_CALIBRATED,
    METHOD_JOURNEYS,
    METHOD_TYPED,
    SEARCH_METHODS
} SearchMethod;

extern const char *const search_method_names[]; /* NULL ends them */

/* NaN where a method has no answer, or no probabilities. */
typedef struct
{
    double search_area;
    double in_50, in_90; /* 0 or 1 */
} SearchOutcome;

typedef struct
{
    Events events;
    Point anchor;
    TypeLabel type;
    const char *fold_by; /* may be NULL */
    const Shape *area;   /* unwrapped for these events; NULL for a map of their own */

    int group, fold; /* a group is the series that must share a fold */
    double b;
    SearchOutcome outcomes[SEARCH_METHODS];
} SolvedSeries;

typedef struct
{
    SolvedSeries *series;
    int count;
    int folds;
    int64_t seed;
    bool skipped[SEARCH_METHODS];
    int min_sites;     /* shorter series only supply journeys */
    double b;          /* NaN to derive it */
    double separation; /* metres from the tested anchor within which homes are hidden */
} Backtest;

typedef struct
{
    int series;
    double search_area, ratio, ratio_low, ratio_high, in_50, in_90;
} MethodSummary;

/* Reorders the series and deals them into folds, of which it may leave fewer. */
void backtest_prepare(Backtest *backtest);

/* Sets the outcomes of one fold's series. Nothing that it allocates is needed afterwards. */
void backtest_fold(const Backtest *backtest, int fold);

MethodSummary backtest_summary(const Backtest *backtest, SearchMethod method);

#endif
