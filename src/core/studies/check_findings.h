/*
 * Private to the check: check.c judges each element, check_particulars.c its id and times, and
 * check_pattern.c what is left as a whole.
 */
#ifndef GEOPROF_CHECK_FINDINGS_H
#define GEOPROF_CHECK_FINDINGS_H

#include "core/models/profile.h"
#include "core/studies/check.h"

/* The usable events, and the profile that the defaults would make of them. */
typedef struct
{
    Events events;
    Metric metric;
    double *spacings;     /* from each usual site to its nearest; NULL for one site */
    double buffer;        /* the default b, or NaN */
    double buffer_in_use; /* after any raising to fit the grid */
    Grid grid;            /* no columns if there would be no profile */
} SeriesOutline;

void add_finding(FindingSink sink, Severity severity, const char *code, int ordinal,
                 const char *format, ...) __attribute__((format(printf, 5, 6)));

/* What follows "Event" in a message: `3`, or `3 (id A-17)`. */
ElementName finding_name(const Particulars *all, int ordinal);

void refuse_reversed_times(const RawSeries *series, FindingSink sink);
void warn_of_particulars(const RawSeries *series, FindingSink sink);

/* Reports as an error whatever would make geoprof_surface refuse these events. */
SeriesOutline plan_pattern(const Events *events, FindingSink sink);

void warn_of_pattern(const SeriesOutline *pattern, const Crs *crs, FindingSink sink);
void describe_pattern(const SeriesOutline *pattern, FindingSink sink);

#endif
