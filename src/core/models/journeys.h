/*
 * Solved crimes as journeys from home to offence, and those of them that bear on one series.
 * journey_model.h makes a profile of them.
 */
#ifndef GEOPROF_JOURNEYS_H
#define GEOPROF_JOURNEYS_H

#include "core/geometry/events.h"

typedef struct
{
    Point home, offence;
    double weight; /* the journeys from one home add up to 1, so an offender counts once */
} Journey;

typedef struct
{
    const Journey *items; /* sorted by home, then offence */
    int count;
    /* A back-test hides the homes within `separation` metres of the answer. */
    const Point *hidden_home;
    double separation;
} Journeys;

/* A plane about a series, whose unit is the median length of the journeys there. */
typedef struct
{
    Frame frame;
    double unit; /* metres */
} JourneyPlane;

typedef struct
{
    JourneyPlane plane;
    Journey *items; /* on the plane, with those of one home together */
    int count;
    /* Of those journeys, or where there are hardly any, of the nearest from elsewhere. */
    double *lengths, *length_weights;
    int length_count;
} LocalJourneys;

/* Sorts and weighs a copy of `items`, without repeats. None may end where it starts. */
Journeys journeys_prepare(const Journey *items, int count);

/* Leaves out other towns, and journeys with one end in them. False if no length is known. */
bool journeys_near(const Journeys *journeys, const Events *events, LocalJourneys *local);
void local_journeys_free(LocalJourneys *local);

/* Linear in the user's coordinates, which is true enough within a town, and cheap. */
static inline Point journey_plane_place(const JourneyPlane *plane, Point point)
{
    const Frame *frame = &plane->frame;
    double across = (point.x - frame->middle.x) * (frame->x_metres / plane->unit);
    double up = (point.y - frame->middle.y) * (frame->y_metres / plane->unit);

    return (Point){across * sqrt(1 - frame->skew * frame->skew), up + across * frame->skew};
}

static inline double length_of(Point from, Point to)
{
    return sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

#endif
