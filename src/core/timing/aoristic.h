/*
 * Aoristic analysis: each event's weight, spread evenly over its window, by hour of the week.
 */
#ifndef GEOPROF_AORISTIC_H
#define GEOPROF_AORISTIC_H

#include "core/timing/dated_events.h"

enum
{
    HOURS_A_DAY = 24,
    HOURS_A_WEEK = 7 * HOURS_A_DAY
};

/* Shares that add up to 1, from the first hour of Monday on. Needs a dated event. */
void aoristic_shares(const DatedEvents *dated, double shares[HOURS_A_WEEK]);

#endif
