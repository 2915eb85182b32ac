/*
 * A series as one HTML page of under 1 MB, with no script and no outside request. Studies that
 * would take long are made smaller or left out, and the page says so.
 */
#ifndef GEOPROF_REPORT_H
#define GEOPROF_REPORT_H

#include "core/models/profile.h"
#include "core/pictures/markup.h"
#include "core/pictures/scene.h"
#include "core/studies/check.h"

enum
{
    MAX_TITLE_CHARACTERS = 200
};

/* The data check's findings, as rows of a table. All zero is none. */
typedef struct
{
    Markup rows;
    size_t counts[SEVERITY_INFO + 1];
    size_t listed;
} Findings;

/* How geoprof's own profile was asked for and planned. */
typedef struct
{
    ProfileOptions options;
    GridOptions grid; /* its area dissolved, as test_against_chance needs it */
    ProfilePlan plan;
    Fit fit;
} Method;

typedef struct
{
    const char *title; /* may be NULL */
    Scene scene;       /* with no surface if the series is too thin for one */
    Findings findings;
    const Method *method; /* NULL if the surface is the user's own, or there is none */
} Report;

FindingSink findings_sink(Findings *findings);

/* It may call the host, so not inside a task. */
void write_report(Markup *page, const Report *report);

#endif
