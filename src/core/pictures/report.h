/*
 * A case file as one HTML page of under 1 MB, with no script and no outside request. All but its
 * last section is written for a reader who knows nothing of SQL or of the models.
 */
#ifndef GEOPROF_REPORT_H
#define GEOPROF_REPORT_H

#include "core/pictures/markup.h"
#include "core/pictures/scene.h"
#include "core/readers/prior.h"
#include "core/studies/case_file.h"
#include "core/studies/case_findings.h"

enum
{
    MAX_FACTS = 12
};

/* Such as the reference or the author. */
typedef struct
{
    const char *name, *value;
} Fact;

/* In UTF-8. Any text may be NULL. */
typedef struct
{
    const char *title, *marking, *notes;
    Fact facts[MAX_FACTS];
    int fact_count;
} Heading;

typedef struct
{
    Heading heading;
    const CaseFile *file;
    const CaseFindings *findings;
    EventCaption *captions; /* by ordinal, less one, or NULL. The report gives them numbers. */
    const Shape *outlines;  /* of the addresses that were measured */
    Crs crs;
    Reproject reproject;
} Report;

/* It may call the host, so not inside a task. */
void write_report(Markup *page, const Report *report);

#endif
