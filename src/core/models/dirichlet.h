/*
 * Draws from the Dirichlet process mixture of Verity and others (2014): each site is a normal step
 * of `sigma` from one of an unknown number of sources, which are themselves normal about (0, 0)
 * with a standard deviation of 1. The concentration a has the prior 1 / (1 + a)^2.
 * The sources are integrated out, so a draw is a grouping of the sites and a sigma.
 */
#ifndef GEOPROF_DIRICHLET_H
#define GEOPROF_DIRICHLET_H

#include <stdint.h>

#include "core/geometry/point.h"

enum
{
    MAX_SOURCES = 1000
};

typedef struct
{
    const Point *places;
    int count;
    double sigma;   /* NaN to infer it */
    double spacing; /* an inferred sigma^2 has an inverse gamma prior: shape 1, scale spacing^2 */
} MixtureData;

typedef struct
{
    int count, sites;
    uint16_t *labels; /* for each draw, each site's group, counted from 0 with no gaps */
    int *groups;
    double *sigmas;
} Draws;

typedef struct
{
    Point sum;
    int size;
} Group;

/* What a group says of its source: a normal density. */
typedef struct
{
    Point mean;
    double variance;
} Belief;

/* The draws do not depend on the thread count. */
Draws dirichlet_draws(const MixtureData *data, int64_t seed);

static inline const uint16_t *draw_labels(const Draws *draws, int draw)
{
    return draws->labels + (int64_t)draw * draws->sites;
}

/* `sign` is 1 to add the place and -1 to remove it. */
static inline void group_change(Group *group, Point place, int sign)
{
    *group =
        (Group){{group->sum.x + sign * place.x, group->sum.y + sign * place.y}, group->size + sign};
}

static inline Belief group_belief(Group group, double sigma)
{
    double share = 1 / (group.size + sigma * sigma);

    return (Belief){{group.sum.x * share, group.sum.y * share}, sigma * sigma * share};
}

#endif
