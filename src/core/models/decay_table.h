/*
 * The decay curve that is a table of distances and values: given by a user, or fitted.
 */
#ifndef GEOPROF_DECAY_TABLE_H
#define GEOPROF_DECAY_TABLE_H

#include "core/engine/curve.h"
#include "core/models/journey_lengths.h"

enum
{
    MAX_KNOTS = 10000
};

/* Checks a table, whose values it rescales in place. */
Curve table_curve(const double *distances, double *values, int knots);

/* The integral of r times the shape of a table that starts at 0. */
double table_moment(const Curve *table);

/* Chooses the distances, and gives them the likeliest values. */
Curve table_fit(const JourneyLengths *journeys);

#endif
