/*
 * A pool: the incidents among which links are sought, and what is usual among them.
 */
#ifndef GEOPROF_POOL_H
#define GEOPROF_POOL_H

#include "core/geometry/events.h"
#include "core/geometry/kd_tree.h"
#include "core/host/sort.h"
#include "core/linkage/link_model.h"
#include "core/linkage/traits.h"

enum
{
    PHASES = 256, /* steps round a day or a week */
    /* A pool is taken to hold this many more incidents, spread over a town and some months, so
     * that a handful of rows does not define what is usual. */
    UNSEEN_INCIDENTS = 30
};

/* Events with their traits. Element n has set first_set + n - 1. */
typedef struct
{
    const Events *events;
    int first_set;
} IncidentList;

typedef struct
{
    uint8_t phase;
    uint8_t sharpness; /* 255 for an instant, falling to 0 for a whole cycle or no known time */
} CycleTime;

/* One point of an event. */
typedef struct
{
    TimeWindow window;
    int set;
    float crowding[SEPARATIONS]; /* the logarithm of its mean falloff to the other incidents */
    CycleTime cycles[CYCLES];
} Incident;

typedef struct
{
    Frame frame;
    int count;
    /* In an order that keeps near ones together, and does not depend on the input's. */
    Incident *incidents;
    KdTree ground; /* its points are their Positions, in the same order */
    const TraitTable *traits;
    double *trait_shares;              /* by node: its mean share of a set that knows its key */
    float cycle_likeness[PHASES];      /* of two times, by the difference of their phases */
    float cycle_usual[CYCLES][PHASES]; /* a time's mean likeness to the pool's */
} Pool;

/* The lists may not all be empty. They share an SRID, and the first gives the frame. */
Pool pool_of(const IncidentList *lists, int list_count, const TraitTable *traits);

static inline TraitSet incident_traits(const Pool *pool, int incident)
{
    return trait_set(pool->traits, pool->incidents[incident].set);
}

/* Chord metres, which are ground metres at the ranges that matter to a link, or days, or NaN. */
double incident_separation(const Pool *pool, Separation separation, int one, int other);

/* An incident as a point of `ground`, or with its middle day on the first axis. */
KdPoint incident_point(const Pool *pool, Separation separation, int incident);

/* An order that no SRID changes, but for ties. The undated come last, with an infinite key. */
Keyed *incidents_by_time(const Pool *pool);

#endif
