/*
 * What the studies of many related profiles share: each event's own term of the sum, on a scale
 * common to the series, so that one profile follows from another in a pass over the grid.
 */
#ifndef GEOPROF_EVENT_SURFACES_H
#define GEOPROF_EVENT_SURFACES_H

#include "core/host/parallel.h"
#include "core/models/profile.h"

enum
{
    /* A profile of this many events costs only a few passes, and has geoprof_surface's own bits. */
    FEW_EVENTS = 32,
    NO_EVENT = -1
};

typedef struct
{
    const Map *map;
    Field field; /* rescaled; with no sources */
    double total_weight;
} EventSurfaces;

EventSurfaces event_surfaces_of(const Events *events, const ProfilePlan *plan, const Map *map);

/* A wide surface of 0, with no data outside the map's area. */
Surface empty_event_sum(const EventSurfaces *terms);

/* Sets a wide surface to the event's term. */
void fill_event_surface(const EventSurfaces *terms, const Event *event, Surface *term);

/*
 * A sum of terms as scores for the readers: `narrow`, rounded as a profile is, or the sum itself if
 * its range needs that. NULL if it is too faint to trust, and must be profiled afresh.
 */
const Surface *event_sum_scores(const Surface *sum, Surface *narrow);

/* The first `count` events, without the one at `left_out` (or NO_EVENT). */
Events events_of_part(const Events *events, int count, int left_out);

/* Refuses a study past the limits on profiles, and on profiles times cells. */
void study_require_size(double profiles, const Grid *grid, const char *hint);

/* parallel_for, for tasks that each make `profiles` profiles and free what they allocate. */
void study_run(int tasks, int profiles, const Grid *grid, Task task, void *context);

#endif
