/*
 * Checked events in a ground frame: the input of every model and study.
 * Sums run over `sites`, whose order does not depend on the input's, so equal events give equal
 * bits.
 */
#ifndef GEOPROF_EVENTS_H
#define GEOPROF_EVENTS_H

#include "core/geometry/frame.h"
#include "core/geometry/particulars.h"

typedef struct
{
    Point at;
    double weight;
    int ordinal; /* the array element it came from, from 1; a multipoint's events share one */
    int site;    /* index into Events.sites */
} Event;

typedef struct
{
    Point at;
    double weight; /* of all its events */
    int count;
    int ordinal; /* of its first event */
} Site;

typedef struct
{
    Frame frame;
    Event *items; /* in the order given */
    int count;
    Site *sites; /* by x, then y */
    int site_count;
    const Particulars *particulars;
    Box extent;
    Box usual_extent;   /* without the strays */
    const Event *stray; /* the first one, or NULL; strays stay among the events */
} Events;

struct RawSeries;

/*
 * Checks and copies a series' items, without failed geocodes (which get a notice). False if nothing
 * is left. It may call the host, so not inside a task.
 */
bool events_prepare(const Crs *crs, const struct RawSeries *series, Events *events);

/* The events that `kept` marks, by index into `items`, with all that is known of them. */
Events events_subset(const Events *events, const bool *kept);
void events_free(Events *events);

static inline TimeWindow event_window(const Events *events, const Event *event)
{
    return time_window(events->particulars, event->ordinal);
}

/* For messages: `element 3 (id A-17) of events`. */
static inline ElementName event_name(const Events *events, int ordinal)
{
    return element_name(events->particulars, ordinal, "events");
}

/* Events that need no checks, such as a random series. Takes over `items`. */
Events events_in_frame(const Frame *frame, Event *items, int count);

/* The last step of events_prepare: fails on overflowing weights or a badly distorted frame. */
void events_require_usable(const Events *events);

/* Call before deriving a buffer or an area. The hint offers a b only if the model has one. */
void events_refuse_strays(const Events *events, bool has_b);

/*
 * Fails if the frame cannot measure this series in `metric`. Strays count only if `with_strays`:
 * their distances hardly matter to a profile whose buffer and area are given.
 */
void events_require_metric(const Events *events, Metric metric, bool with_strays);

/* The median on each axis of sites sorted by x, and optionally their median distance from it. */
Point sites_median_center(const Frame *frame, const Site *sites, int count,
                          double *median_distance);

#endif
