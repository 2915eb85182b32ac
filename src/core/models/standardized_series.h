/*
 * A series as the probability models see it: on a plane about its middle, in units of its own
 * spread, so that they treat a block and a state alike.
 */
#ifndef GEOPROF_STANDARDIZED_SERIES_H
#define GEOPROF_STANDARDIZED_SERIES_H

#include "core/engine/engine.h"
#include "core/geometry/events.h"
#include "core/host/sort.h"
#include "core/models/bayes_model.h"

typedef struct
{
    Point at;
    double log_share;    /* of the total weight */
    double log_spacing;  /* of the mean distance to the two nearest sites */
    double log_crowding; /* of a smooth count of the sites near it, itself included */
    double log_age;      /* of 1 + the sites that were last visited after it; NaN if undated */
    int patch;
    bool usual;
} StandardSite;

typedef struct
{
    Frame frame;   /* its middle is the geometric median of the events at usual sites */
    double spread; /* metres: the square of the mean root of the sites' distances from there */
    int count;     /* sites, in the order of Events.sites */
    StandardSite *sites;
    /*
     * Smooth sums run over patches: the mean and the share of the sites in a small piece of ground.
     * Up to 2,000 sites, each is a patch of its own; a longer series has a few thousand.
     */
    FieldSource *patches;
    int patch_count;
    bool weighted, dated; /* whether the sites differ in weight, and in age */
} StandardizedSeries;

/* False below two distinct sites. Only the usual sites count toward the spread. */
bool standardize_series(const Events *events, StandardizedSeries *series);

/* A series of one site, at the middle of `frame`. It has no spread of its own. */
StandardizedSeries standardize_one_site(const Frame *frame, double spread);

void standardized_free(StandardizedSeries *series);

/* A point in the events' coordinates, on the series' plane. */
Point standardized_place(const StandardizedSeries *series, Point point);

/* The logarithm of a model's unit of length, in spreads. */
double log_length_unit(const StandardizedSeries *series, double pull, double usual_spread);

/* How much each site counts. They add up to 1. An undated site has the dated ones' mean recency. */
double *emphasized_shares(const StandardizedSeries *series, const Emphasis *emphasis);

/* For each site, the time of its first or its last dated event, in days; NaN if it has none. */
double *site_times(const Events *events, bool last);

/* The sites whose time is not NaN, oldest first. */
Keyed *sites_by_time(const double *times, int count, size_t *dated);

/* The middle of an event's window, in days; NaN if it is undated. */
double event_moment(const Events *events, const Event *event);

#endif
