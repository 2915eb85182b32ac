/*
 * Checked events in a ground frame: the input of every model and study.
 * Sums run over `sites`, whose order does not depend on the input's, so equal events give equal
 * bits. Near-duplicates make one site. Scales and areas are derived from the usual sites alone.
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

typedef enum
{
    SITE_USUAL,
    SITE_FAR,  /* in another town: it counts, but sets no scale or area */
    SITE_STRAY /* so far off that its coordinates must be wrong */
} Standing;

typedef struct
{
    unsigned char *standings; /* of each site */
    Site *usual_sites;
    int usual_count;
    bool announced; /* a call names its far sites once */
} SitesApart;

typedef struct
{
    Frame frame;
    Event *items; /* in the order given, each at its own coordinates */
    int count;
    Site *sites; /* by x, then y */
    int site_count;
    Site *points; /* the sites before near-duplicates were merged; NULL if there were none */
    int point_count;
    const Particulars *particulars;
    Box extent;
    Box usual_extent;   /* of the events at usual sites */
    SitesApart *apart;  /* NULL if every site is usual */
    const Event *stray; /* the first one, or NULL; strays stay among the events */
} Events;

static inline Standing site_standing(const Events *events, int site)
{
    return events->apart ? (Standing)events->apart->standings[site] : SITE_USUAL;
}

static inline bool site_is_usual(const Events *events, int site)
{
    return site_standing(events, site) == SITE_USUAL;
}

/* A view of the usual sites alone, to derive a scale from. Use its sites, not its items. */
Events events_usual(const Events *events);

/* A view with a site for each distinct point, for exact sums. Event.site does not index it. */
Events events_unmerged(const Events *events);

/* The usual extent, with any pole that the events surround. */
Box events_range(const Events *events);

/* The share of the way round a pole that the usual sites go; 0 if they are far from both. */
double events_polar_span(const Events *events);

/* events_range with `margin` metres on each side. */
Box events_area(const Events *events, Metric metric, double margin);

struct RawSeries;

/*
 * Checks and copies a series' items, without failed geocodes (which get a notice). False if nothing
 * is left. It may call the host, so not inside a task.
 */
bool events_prepare(const Crs *crs, const struct RawSeries *series, Events *events);

/* The events that `kept` marks, by index into `items`, judged as a series of their own. */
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

/* For messages: `350 m`, `12.5 km`, or in SRID 0 a bare number. */
ElementName length_name(const Frame *frame, double metres);

/* Events that need no judging, such as a random series. Takes over `items`. */
Events events_in_frame(const Frame *frame, Event *items, int count);

/* Whether coordinates that are labelled as lengths seem to be longitudes and latitudes. */
bool events_look_like_degrees(const Events *events);

/* The last step of events_prepare: fails on overflowing weights or a wrong or distorted frame. */
void events_require_usable(const Events *events);

/*
 * Call before deriving a scale or an area: it refuses strays, and names far sites in a notice.
 * The hint offers a b only if the model has one.
 */
void events_refuse_strays(const Events *events, bool has_b);

/* For statistics that count a stray like any other event. */
void events_note_strays(const Events *events);

/* For a fit that needs no default area: names a stray or else the far sites, once in a call. */
void events_note_apart(const Events *events);

/*
 * Fails if the frame cannot measure this series in `metric`. Sites apart count only if
 * `with_strays`: their distances hardly matter to a profile whose buffer and area are given.
 */
void events_require_metric(const Events *events, Metric metric, bool with_strays);

/* Whether it would pass, for the usual sites. */
bool events_allow_metric(const Events *events, Metric metric);

/* Like events_require_metric, but a metric that was not `asked` for gives way to the Euclidean,
 * with a notice. */
Metric events_metric(const Events *events, Metric metric, bool asked, bool with_strays);

/* The median on each axis of sites sorted by x, and optionally their median distance from it. */
Point sites_median_center(const Frame *frame, const Site *sites, int count,
                          double *median_distance);

#endif
