/*
 * Zones: the best cells of a surface, by one of four rules. A zone is all cells from some score
 * up, its threshold, so tied cells stay together. Nothing here sorts the surface, and all of it may
 * be called inside a task.
 *
 *     Band best = band_from(zone_threshold(surface, RULE_AREA, 0.05));
 *     Zone zone = zone_measure(surface, best);
 */
#ifndef GEOPROF_ZONES_H
#define GEOPROF_ZONES_H

#include <float.h>

#include "core/readers/cells.h"

typedef enum
{
    RULE_MINMAX,
    RULE_AREA,
    RULE_MASS,
    RULE_SIZE /* its levels are square metres; those of the others are shares */
} Rule;

enum
{
    MAX_ZONES = 1000,
    ZONE_NAME_BYTES = 48
};

/* Best zone first: falling for minmax, rising for the other rules. */
typedef struct
{
    Rule rule;
    int count;
    const double *values;
} Levels;

/* One zone. */
typedef struct
{
    Rule rule;
    double level;
} ZoneChoice;

typedef struct
{
    size_t cells;
    double weight;    /* as in CellWeights */
    double area;      /* square metres */
    Point barycenter; /* the mean of the cell centres; NaN if there are none */
} Zone;

/* A surface divided into zones, to be read one at a time. Borrows the surface and the levels. */
typedef struct
{
    const Surface *surface;
    Levels levels;
    bool nested;
    double *thresholds;
    CellWeights weights;
    double weight;       /* of all cells with data */
    double factor, mass; /* as in runs_mass; the mass is NaN if scores are no shares of a total */
} Zoning;

typedef struct
{
    char name[ZONE_NAME_BYTES];
    Zone zone;
    double area_share;
    double score_share; /* NaN if a score is negative or all are 0 */
    Runs runs;          /* the caller's to free */
} ZoneRow;

/* False if the surface has no data. */
bool zoning_new(const Surface *surface, const Levels *levels, bool nested, Zoning *zoning);
ZoneRow zoning_row(const Zoning *zoning, int index);
void zoning_free(Zoning *zoning);

Levels default_levels(Rule rule);

static inline double highest_level(Rule rule)
{
    return rule == RULE_SIZE ? DBL_MAX : 1;
}

/* Checks the user's levels, and sorts them in place, best first and without repeats. */
Levels checked_levels(Rule rule, double *values, int count);

/* "red", "best 5%", "best 0.5 km²" and the like, in UTF-8. */
void zone_name(Rule rule, double level, char name[ZONE_NAME_BYTES]);

/* Writes the threshold of each level's zone. False if the surface has no data. */
bool zone_thresholds(const Surface *surface, const Levels *levels, double *thresholds);

/* The same for one level. INFINITY if the surface has no data. */
double zone_threshold(const Surface *surface, Rule rule, double level);

/* The zone at `index`: all of it if `nested`, otherwise its part outside the better zones. */
static inline Band zone_band(const double *thresholds, int index, bool nested)
{
    return (Band){thresholds[index],
                  nested || index == 0 ? (double)INFINITY : thresholds[index - 1]};
}

Zone zone_measure(const Surface *surface, Band band);

/* The same for a caller that has the runs and weights already. */
Zone zone_of_runs(const Grid *grid, const CellWeights *weights, const Runs *runs);

/* Jaccard's overlap, by area, of a band of each of two surfaces on one grid. 1 if both are empty.
 */
double zone_overlap(const Surface *one, Band one_band, const Surface *other, Band other_band);

#endif
