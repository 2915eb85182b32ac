/*
 * The map of a report: a surface that is framed and zoned by the series, so that what it says does
 * not depend on how much empty ground the user's area holds. The area only leaves ground out.
 */
#ifndef GEOPROF_SEARCH_MAP_H
#define GEOPROF_SEARCH_MAP_H

#include "core/models/model.h"

#define MAP_ASPECT 1.5 /* the width of a report's map over its height */

enum
{
    SEARCH_ZONES = 5,
    MAX_STARTS = 4
};

/* Nested, best first. */
typedef struct
{
    double levels[SEARCH_ZONES]; /* probabilities, or else shares of the series' ground */
    double areas[SEARCH_ZONES];  /* square metres */
    double thresholds[SEARCH_ZONES];
} SearchZones;

/* Multiplies a surface by what else is known of the ground. All zero is none. */
typedef struct
{
    void (*apply)(void *context, Surface *surface);
    void *context;
} Weighting;

/* The map that a fit has with no area, less the cells outside the area. */
typedef struct
{
    Map map;
    double ground; /* square metres, before any were left out */
    bool cut;      /* by the area */
} SeriesMap;

typedef struct
{
    Surface surface;
    Meaning meaning;
    double ground; /* the square metres of which a level is a share */
    SearchZones zones;
    Point starts[MAX_STARTS]; /* the best cell, then those of good ground apart from it */
    int start_count;          /* 0 if the surface has no data */
    Box overview, close_up;   /* what to show */
    bool altered;             /* the model's surface was weighted, or cut to an area */
    bool has_gaps;            /* some cells in the overview have no score */
} SearchMap;

SeriesMap plan_series_map(Fit *fit, const GridOptions *options);

/* A grid, less the cells outside `area`, which may be NULL. Perhaps none is left. */
Map map_within(const Grid *grid, const Shape *area);

/* The square metres that a surface's zones should have. Sets `levels` and `areas`. */
SearchZones size_search_zones(const Surface *surface, Meaning meaning, double ground);

/*
 * Sets `thresholds`, and `areas` to what they enclose. A zone that ties would swell by over a tenth
 * leaves them out, so that a plain of equal scores does not look hot. False if there is no data.
 */
bool place_search_zones(const Surface *surface, SearchZones *zones);

/* The first zone that holds a score, or SEARCH_ZONES. */
int search_zone_of(const SearchZones *zones, double score);

/* The zone to send a team to: the best 5%, or that of even odds, or the next that is not empty. */
int first_search_zone(const SearchMap *map);

/* The box, with ground added on two sides to give it the shape of a map, and a margin. */
Box box_for_map(const Frame *frame, Box box);

SearchMap search_map_of_fit(const Fit *fit, const SeriesMap *own, const Shape *area,
                            Weighting weighting);

/* Takes over the user's own surface. `events` may be NULL. */
SearchMap search_map_of_surface(Surface surface, const Events *events, Weighting weighting);

#endif
