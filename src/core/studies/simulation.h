/*
 * Random series around a known anchor, in Rengert's four patterns. Distances and bearings are on
 * the ground. Each event has a random stream of its own, so a longer series starts as a shorter
 * one.
 */
#ifndef GEOPROF_SIMULATION_H
#define GEOPROF_SIMULATION_H

#include <stdint.h>

#include "core/geometry/frame.h"

typedef enum
{
    PATTERN_BULLS_EYE, /* uniform bearings; Pareto distances, P(r > x) = (b / x)^shape */
    PATTERN_UNIFORM,   /* even over a disc of radius 3 b */
    PATTERN_BIMODAL,   /* a bull's-eye around either anchor, at even odds */
    PATTERN_TEARDROP   /* a bull's-eye that shrinks as it slides toward the second anchor */
} Pattern;

typedef struct
{
    Pattern pattern;
    Frame home, second; /* the middle of each is an anchor; two patterns ignore the second */
    double b, shape;
    int64_t seed;
} Simulation;

/* Refuses a b that does not fit on the earth. */
void simulation_check(const Simulation *simulation);

/* Event number `index`, not yet wrapped back over the antimeridian. */
Point simulation_event(const Simulation *simulation, int index);

#endif
