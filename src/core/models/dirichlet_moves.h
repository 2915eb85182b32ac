/*
 * The moves of the Dirichlet process sampler. Eight chains advance in step, one in each lane of a
 * vector, so that the chances of a site under all eight cost what they would under one.
 */
#ifndef GEOPROF_DIRICHLET_MOVES_H
#define GEOPROF_DIRICHLET_MOVES_H

#include "core/geometry/random.h"
#include "core/models/mixture_draws.h"

enum
{
    CHAIN_LANES = 8,
    UNGROUPED = MAX_SOURCES + 1
};

/* Sites that share a source. */
typedef struct
{
    Point sum;
    double size;
} SiteGroup;

/* In each lane, a group's size times its predictive density: height * 2^(-steepness * gap^2). */
typedef struct
{
    float x[CHAIN_LANES], y[CHAIN_LANES], height[CHAIN_LANES], steepness[CHAIN_LANES];
} LanePredictive;

typedef struct
{
    const Point *places;
    int sites;
    const double *new_source_weights; /* by the number of groups */
    Random random;
    double variance[CHAIN_LANES]; /* sigma^2 */
    int count[CHAIN_LANES];       /* of groups that have a site */
    int slots;                    /* no lane uses a group past these */
    uint16_t (*labels)[CHAIN_LANES];
    SiteGroup (*groups)[CHAIN_LANES];
    LanePredictive *predictives;
    float (*running_totals)[CHAIN_LANES];
    int *members; /* of the groups in a proposal to split or merge */
    uint8_t *sides;
} LaneChains;

/* Chains in which every site is UNGROUPED. The caller sets their variances. */
LaneChains lane_chains(const Point *places, int sites, const double *new_source_weights,
                       Random random);

/* Draws each site's group given all the others' (Neal 2000, algorithm 3). */
void regroup_sites(LaneChains *chains);

/* Proposes to split a group or to merge two (Dahl 2003), which single moves do too slowly. */
void split_or_merge_groups(LaneChains *chains, int lane);

/* Both moves leave empty groups. This numbers each lane's groups from 0, with no gaps. */
void close_empty_groups(LaneChains *chains);

#endif
