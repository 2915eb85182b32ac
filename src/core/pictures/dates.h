/*
 * Times as a reader writes them. They are wall-clock days since 2000-01-01, as in Particulars.
 */
#ifndef GEOPROF_DATES_H
#define GEOPROF_DATES_H

#include "core/geometry/particulars.h"
#include "core/pictures/markup.h"

extern const char *const weekday_names[7]; /* from Monday */

/* "3 Mar 2025" */
Words date_words(double days);

/* "3 Mar 2025 to 5 Mar 2025", or one date. */
Words dates_words(TimeWindow window);

/* "Mon 3 Mar 2025, 22:00 to 23:30" and the like. The window must be known. */
Words window_words(TimeWindow window);

/* The same for a window that is only an estimate: past two days long, its hours are left out. */
Words estimate_words(TimeWindow window);

/* The first round date after `days`, on an axis of `span` days, and its label. */
double next_tick(double days, double span, Words *label);

#endif
