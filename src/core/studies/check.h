/*
 * Says what is wrong with a series, element by element, in an analyst's words. It never fails on
 * bad data.
 */
#ifndef GEOPROF_CHECK_H
#define GEOPROF_CHECK_H

#include "core/geometry/raw_series.h"

typedef enum
{
    SEVERITY_ERROR,   /* a profile with the defaults is refused */
    SEVERITY_WARNING, /* an event is left out, or the profile may mislead */
    SEVERITY_INFO
} Severity;

typedef struct
{
    Severity severity;
    const char *code;    /* a string constant */
    int ordinal;         /* of the element, or 0 if it is about the whole series */
    const char *message; /* whole sentences; gone when the sink returns */
} Finding;

/* Gets the errors first, then the warnings, then the rest. The last finding is the summary. */
typedef struct
{
    void (*take)(void *context, const Finding *finding);
    void *context;
} FindingSink;

const char *severity_name(Severity severity);

/* The SRID that most elements with points have; of equally common ones, the first. */
int commonest_srid(const RawSeries *series);

/*
 * `crs` describes the commonest SRID, or is NULL if that is no usable map. Items in any other SRID
 * have their weight set to 0. It may call the host, so not inside a task.
 */
void check_series(RawSeries *series, const Crs *crs, FindingSink sink);

#endif
