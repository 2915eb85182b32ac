#include "core/models/mixture.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"
#include "core/models/dirichlet.h"
#include "core/models/mixture_far_sites.h"

/*
 * A prior on the sources only as wide as the series splits one source in two too readily. Empty
 * places check that, and with them a prior this wide merges near sources too readily.
 */
#define PRIOR_BREADTH 3
#define PRIOR_BREADTH_WITH_BACKGROUND 1.5

/* In a survey, a source with this many events weighs half as much as one with very many. */
#define HALF_WEIGHT_EVENTS 2

/* In steps. A normal this wide has the same sum over a lattice wherever it lies, to 0.3%. */
#define LEAST_LATTICE_SIGMA 0.6

/* Counts are scaled to add up to no more. No real scatter is normal to a finer degree. */
#define MOST_COUNTED_EVENTS 1e6

static Frame centered_frame(const Events *events)
{
    Frame first = frame_recentered(&events->frame, box_middle(events->extent));
    Point sum = {0, 0};

    for (int i = 0; i < events->site_count; i++)
    {
        Point place = frame_flatten(&first, events->sites[i].at);

        sum = (Point){sum.x + place.x, sum.y + place.y};
    }
    return frame_recentered(&first, frame_unflatten(&first, (Point){sum.x / events->site_count,
                                                                    sum.y / events->site_count}));
}

Point mixture_place(const Mixture *mixture, Point at)
{
    Point metres = frame_flatten(&mixture->frame, at);

    return (Point){metres.x / mixture->unit, metres.y / mixture->unit};
}

Point mixture_point(const Mixture *mixture, Point place)
{
    return frame_unflatten(&mixture->frame,
                           (Point){place.x * mixture->unit, place.y * mixture->unit});
}

static double farthest_site(const Events *events, const Frame *frame)
{
    double farthest = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        Point place = frame_flatten(frame, events->sites[i].at);

        farthest = greater(farthest, hypot(place.x, place.y));
    }
    return farthest;
}

/* Weights too small to be counts are scaled to one event a site. */
static double *scaled_counts(double *counts, int sites)
{
    double total = 0;

    for (int i = 0; i < sites; i++)
        total += counts[i];

    double counted = clamped(total, sites, MOST_COUNTED_EVENTS);

    for (int i = 0; i < sites; i++)
        counts[i] = greater(counts[i] / total * counted, 1e-30);
    return counts;
}

/* Sigma and its prior, in metres. */
static MixtureData sigma_settings(SiteLayout layout, double sigma, int sites)
{
    MixtureData data = {.sigma = sigma};

    data.sigma_scale =
        layout.kind == LAYOUT_ADDRESSES ? 2 * layout.site_spacing : layout.place_spacing / 2;
    data.first_sigma = layout.kind == LAYOUT_ADDRESSES
                           ? data.sigma_scale * (0.25 + sqrt(sites) / 8)
                           : layout.place_spacing * (0.5 + sqrt(sites) / 16);
    if (layout.kind == LAYOUT_LATTICE)
    {
        /* Snapping adds the variance of a uniform step (Sheppard's correction). */
        data.sigma = hypot(sigma, layout.place_spacing / sqrt(12));
        data.least_sigma = LEAST_LATTICE_SIGMA * layout.place_spacing;
    }
    return data;
}

static MixtureData data_in_units(const Mixture *mixture, const Events *events, MixtureData data)
{
    Point *places = NEW(Point, events->site_count);

    for (int i = 0; i < events->site_count; i++)
        places[i] = mixture_place(mixture, events->sites[i].at);
    data.places = places;
    data.count = events->site_count;
    data.least_sigma = greater(data.least_sigma / mixture->unit, LEAST_SIGMA);
    data.sigma_scale = greater(data.sigma_scale / mixture->unit, LEAST_SIGMA);
    data.first_sigma = clamped((isnan(data.sigma) ? data.first_sigma : data.sigma) / mixture->unit,
                               data.least_sigma, MOST_COUNTED_SIGMA);
    if (!isnan(data.sigma))
        data.sigma = data.first_sigma;
    return data;
}

/* The site at the lower quartile of effort. */
static Point thin_site(const MixtureData *data, const SurveyEffort *effort)
{
    Keyed *order = NEW(Keyed, data->count);

    for (int i = 0; i < data->count; i++)
    {
        order[i] = (Keyed){effort_near(effort, data->places[i], data->first_sigma), (size_t)i};
        host_tick_at((size_t)i << 6);
    }
    sort_keyed(order, (size_t)data->count);

    Point site = data->places[order[data->count / 4].index];

    host_free(order);
    return site;
}

/* With no background, the traps that are known are the sites, and are taken to be alike. */
static Survey survey_of(const Mixture *mixture, const MixtureData *data,
                        const Background *background)
{
    int count = background ? background->count : data->count;
    Component *places = NEW(Component, count);
    double most = 0;

    for (int i = 0; background && i < count; i++)
        most = greater(most, background->places[i].weight);
    for (int i = 0; i < count; i++)
    {
        places[i] = background ? (Component){mixture_place(mixture, background->places[i].at), 0,
                                             greater(background->places[i].weight / most, 1e-100)}
                               : (Component){data->places[i], 0, 1};
        host_tick_at((size_t)i);
    }

    /* The prior leaves nothing under a quarter of its scale. */
    const SurveyEffort *effort =
        isnan(data->sigma) ? survey_effort(places, count, data->sigma_scale / 4, MOST_COUNTED_SIGMA)
                           : survey_effort(places, count, data->sigma, data->sigma);

    host_free(places);
    return (Survey){effort, thin_site(data, effort)};
}

/* How much of a source a survey catches tells more of the effort near it than of the source. */
static void level_shares(const Draws *draws, const MixtureData *data)
{
    double events = 0;

    for (int i = 0; i < data->count; i++)
        events += data->weights[i];
    for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
    {
        double total = 0;

        for (Component *source = draw->components; source < draw->components + draw->count;
             source++)
        {
            source->share /= source->share + HALF_WEIGHT_EVENTS / events;
            total += source->share;
        }
        for (int i = 0; i < draw->count; i++)
            draw->components[i].share /= total;
        host_tick();
    }
}

/* The frame is set already. */
static bool draw_sources(Mixture *mixture, const Events *events, const Background *background,
                         const MixtureOptions *options)
{
    SiteLayout layout = site_layout(events, background);
    MixtureData data = sigma_settings(layout, options->sigma, events->site_count);
    bool addresses = layout.kind == LAYOUT_ADDRESSES;
    double least_reach = !isnan(data.sigma) ? data.sigma : addresses ? 0 : layout.place_spacing;

    mixture->layout = layout.kind;
    mixture->unit = greater((background ? PRIOR_BREADTH_WITH_BACKGROUND : PRIOR_BREADTH) *
                                farthest_site(events, &mixture->frame),
                            PRIOR_BREADTH * least_reach);
    if (mixture->unit < MIN_DISTANCE || (isnan(data.sigma) && data.sigma_scale == 0))
        return false;
    data = data_in_units(mixture, events, data);
    data.weights = scaled_counts(layout.counts, events->site_count);
    if (background || layout.kind == LAYOUT_TRAPS)
        mixture->survey = survey_of(mixture, &data, background);
    mixture->draws = addresses && !background ? dirichlet_draws(&data, options->seed)
                                              : count_draws(&data, &mixture->survey, options->seed);
    if (background && !addresses)
        level_shares(&mixture->draws, &data);
    for (int draw = 0; draw < mixture->draws.count; draw++)
        mixture->sigma += mixture->draws.items[draw].sigma / mixture->draws.count;
    return true;
}

bool mixture_fit(const Events *events, const MixtureOptions *options, Mixture *mixture)
{
    Events usual = events_usual(events);

    if (events->site_count > MAX_MIXTURE_SITES)
        host_fail(FAULT_LIMIT, "Take a sample, or merge near events with ST_SnapToGrid.",
                  "%d sites are past the mixture's limit of %d", events->site_count,
                  MAX_MIXTURE_SITES);
    *mixture = (Mixture){.events = events, .frame = centered_frame(&usual)};

    /* A far site among the sampled ones would widen the prior, and with it sigma. */
    double reach = greater(farthest_site(&usual, &mixture->frame),
                           isnan(options->sigma) ? 0 : 2 * PRIOR_BREADTH * options->sigma);
    SampledSites sampled = sampled_sites(events, options->background, &mixture->frame, reach);

    if (!draw_sources(mixture, &sampled.near, options->background ? &sampled.background : NULL,
                      options))
        return false;
    add_far_sources(mixture, &sampled);
    return true;
}
