/*
 * The data check, sorted for a report: what a reader must be told at once, and the check's own
 * words for the analyst.
 */
#ifndef GEOPROF_CASE_FINDINGS_H
#define GEOPROF_CASE_FINDINGS_H

#include "core/host/host.h"
#include "core/studies/check.h"

enum
{
    LISTED_FINDINGS = 12,
    NAMED_EVENTS = 3
};

typedef enum
{
    CONCERN_UNPLACED,
    CONCERN_FAR,
    CONCERN_CROWDED,
    CONCERN_REPEATED_ID,
    CONCERN_ODD_TIME,
    CONCERN_IN_LINE,
    CONCERN_OTHER,
    CONCERNS
} Concern;

typedef struct
{
    size_t count;
    int ordinals[NAMED_EVENTS]; /* of the first */
} ConcernTally;

typedef struct
{
    ConcernTally concerns[CONCERNS];
    /* The gravest. A far site has no message if the check's would speak of the default settings. */
    Finding listed[LISTED_FINDINGS];
    size_t count;        /* of all findings */
    bool settings_given; /* so advice on the default buffer, area and metric is beside the point */
} CaseFindings;

/* The findings must be all zero but for `settings_given`. */
FindingSink case_findings_sink(CaseFindings *findings);

#endif
