/*
 * Everything that a report says about a series, as plain data: where to search, whom to check
 * first, when the events happened, and how far the profile can be trusted.
 */
#ifndef GEOPROF_CASE_FILE_H
#define GEOPROF_CASE_FILE_H

#include "core/geometry/gazetteer.h"
#include "core/geometry/raw_series.h"
#include "core/studies/case_people.h"
#include "core/studies/case_times.h"
#include "core/studies/robustness.h"

enum
{
    MAX_LISTED_EVENTS = 2000
};

typedef struct
{
    const RawSeries *series;
    const Events *events; /* NULL if none is usable */
    Surface *surface;     /* the user's own, which is taken over; NULL to fit the model */
    const Frame *frame;   /* of that surface, or else of the events */
    Model model;
    GridOptions grid;
    Weighting prior;
    const Background *background; /* may be NULL */
    AddressBook *addresses;       /* with particulars, unless it is empty */
    const Gazetteer *basemap;
} CaseRequest;

/* An element of the user's array, used or not. */
typedef struct
{
    int ordinal;
    TimeWindow window;
    const Event *event; /* its first point; NULL if it is left out */
    Whereabouts whereabouts;
} ListedEvent;

typedef struct
{
    const CaseRequest *request;

    bool fitted; /* false for a given surface, or a series that is too thin */
    Fit fit;
    bool several_sources; /* the model allows for them */
    SeriesMap own;
    Robustness robustness;
    bool cells_are_coarse;                 /* for Rossmo's buffer */
    int sites_outside, first_site_outside; /* of the area; the second is an ordinal */

    bool mapped;
    SearchMap map;
    Whereabouts starts[MAX_STARTS];
    int nearest_event; /* to the best place; an ordinal, or 0 */
    double nearest_event_distance;
    CasePeople people;

    CaseTimes times;
    ListedEvent *listed; /* the first MAX_LISTED_EVENTS by date, the undated last */
    int listed_count;
} CaseFile;

/* It borrows the request. Not inside a task. */
void study_case(const CaseRequest *request, CaseFile *file);

#endif
