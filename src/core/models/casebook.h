/*
 * The trials that a calibration learns from: a series, and the place that a model should have
 * pointed to. They do not depend on the order of the series' events.
 */
#ifndef GEOPROF_CASEBOOK_H
#define GEOPROF_CASEBOOK_H

#include "core/models/standardized_series.h"

typedef struct
{
    StandardizedSeries series; /* unset for a journey from one site */
    Point answer;              /* on the series' plane; for a journey, (metres, 0) */
    double weight;
} SolvedCase;

typedef struct
{
    SolvedCase *items;
    size_t count, capacity;
} SolvedCases;

/* All zero is an empty casebook. */
typedef struct
{
    SolvedCases anchors, journeys, next_events;
    size_t sites;
    int series; /* that gave a trial */
} Casebook;

/* Keeps nothing of `events`. */
void casebook_add(Casebook *casebook, const Events *events, Point anchor);

/* A series with no known anchor. It teaches the forecast, and only if it is dated. */
void casebook_add_unsolved(Casebook *casebook, const Events *events);

static inline bool casebook_is_empty(const Casebook *casebook)
{
    return casebook->series == 0;
}

/* A copy of at most `most` trials, evenly chosen, in an order that depends on the trials alone. */
SolvedCases cases_in_order(const SolvedCases *trials, size_t most);

#endif
