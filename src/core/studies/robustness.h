/*
 * How far a profile can be trusted, from as many studies as a report has time for. A study that
 * would be slow is shortened or left out. That depends on the input alone, never on the clock.
 */
#ifndef GEOPROF_ROBUSTNESS_H
#define GEOPROF_ROBUSTNESS_H

#include "core/studies/growth.h"
#include "core/studies/significance.h"
#include "core/studies/variants.h"

enum
{
    LISTED_INFLUENCES = 5
};

typedef enum
{
    STUDY_NOT_POSSIBLE, /* the series is too short, or lacks times */
    STUDY_TOO_SLOW,
    STUDY_SHORTENED,
    STUDY_WHOLE
} StudyExtent;

typedef struct
{
    int ordinal;
    Influence influence;
} EventInfluence;

typedef struct
{
    double zone_area; /* square metres in the zone whose overlap is measured */

    StudyExtent jackknife;
    int events_tried;                             /* if it is shortened, the loneliest */
    EventInfluence influences[LISTED_INFLUENCES]; /* least overlap first */
    int influence_count;

    StudyExtent sensitivity;
    Variant variants[MAX_VARIANTS];
    int variant_count;

    StudyExtent growth;
    GrowthStep steps[MAX_GROWTH_STEPS];
    int step_count;

    /* Random series keep to the sites' rectangle, so empty ground cannot sway the test. */
    StudyExtent chance;
    int runs, chance_sites;
    bool within_area;                  /* the area leaves out part of that rectangle */
    ChanceTest tests[STATISTIC_COUNT]; /* a slow model has only that of the sites' spacing */
} Robustness;

typedef struct
{
    const Fit *fit;
    const SeriesMap *own;
    const GridOptions *options;
    Box overview;                 /* what the pictures of the growing series show */
    const Point *watched;         /* the first address; may be NULL */
    const Background *background; /* may be NULL */
} RobustnessRequest;

/* Not inside a task. */
Robustness study_robustness(const RobustnessRequest *request);

#endif
