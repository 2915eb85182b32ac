/*
 * Private to the report: the panels that study a profile, and the parts that all panels share.
 */
#ifndef GEOPROF_PANELS_H
#define GEOPROF_PANELS_H

#include "core/pictures/report.h"

/* Opens a section with its heading, and says what it means and does not mean. */
void panel_begin(Markup *page, const char *name, const char *heading, const char *meaning);

/* Ends a section whose study is too large, and names the function that makes it. */
void panel_leave_out(Markup *page, const char *function);

/* A table cell with a share from 0 to 1, in figures and as a bar. */
void panel_share_cell(Markup *page, double share);

void panel_sensitivity(Markup *page, const Scene *scene, const Method *method);
void panel_influence(Markup *page, const Scene *scene, const Method *method);
void panel_chance(Markup *page, const Scene *scene, const Method *method);

/* A guess at the nanoseconds that one profile takes. It depends on the input alone. */
double profile_cost(const Events *events, const ProfilePlan *plan);

/* The most nanoseconds that one panel may be expected to take. */
#define PANEL_BUDGET 6e8

#endif
