#include "core/models/mixture.h"

#include "core/geometry/neighbours.h"
#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"
#include "core/models/standardized_series.h"
#include "core/models/field_scores.h"
#include "core/models/map_planning.h"

/* A prior on the sources only as wide as the series splits one source in two too readily. */
#define PRIOR_BREADTH 3

/*
 * Real scatter is not normal, so a large group is surer of its source than it should be, and the
 * order of the cells off its peak would be luck. These shares of the surface give them one: a halo
 * round each source as wide as its scatter, and the prior.
 */
#define HALO_SHARE 0.02
#define PRIOR_SHARE 1e-3

/* Beliefs this close, in the logarithm of their deviation and in deviations, are drawn as one. */
#define WIDTH_STEP 0.3
#define PLACE_STEP 0.8

/* In units. A smaller sigma groups the sites no differently. */
#define LEAST_SIGMA 1e-12

typedef struct
{
    Belief belief;
    double mass;
} Bump;

typedef struct
{
    Bump *items;
    size_t count;
} Bumps;

static Frame centered_frame(const Events *events)
{
    Frame first = frame_recentered(&events->frame, box_middle(events->extent));
    Group all = {0};

    for (int i = 0; i < events->site_count; i++)
        group_change(&all, frame_flatten(&first, events->sites[i].at), 1);
    return frame_recentered(
        &first, frame_unflatten(&first, (Point){all.sum.x / all.size, all.sum.y / all.size}));
}

static double median_spacing(const Events *events)
{
    double *nearest = nearest_distances(events, METRIC_EUCLIDEAN, 1);
    double median = select_median(nearest, (size_t)events->site_count);

    host_free(nearest);
    return median;
}

bool mixture_fit(const Events *events, double sigma, int64_t seed, Mixture *mixture)
{
    int count = events->site_count;

    if (count > MAX_MIXTURE_SITES)
        host_fail(FAULT_LIMIT, "Take a sample, or merge near events with ST_SnapToGrid.",
                  "%d sites are past the mixture's limit of %d", count, MAX_MIXTURE_SITES);

    Frame frame = centered_frame(events);
    Point *places = NEW(Point, count);
    double unit = isnan(sigma) ? 0 : PRIOR_BREADTH * sigma;

    for (int i = 0; i < count; i++)
    {
        places[i] = frame_flatten(&frame, events->sites[i].at);
        unit = greater(unit, PRIOR_BREADTH * hypot(places[i].x, places[i].y));
    }
    if (unit < MIN_DISTANCE || (isnan(sigma) && count < 2))
        return false;
    for (int i = 0; i < count; i++)
        places[i] = (Point){places[i].x / unit, places[i].y / unit};

    double spacing = isnan(sigma) ? 2 * median_spacing(events) / unit : 0;

    *mixture =
        (Mixture){events, frame, unit,
                  .data = {places, count, isnan(sigma) ? sigma : greater(sigma / unit, LEAST_SIGMA),
                           greater(spacing, LEAST_SIGMA)}};
    mixture->draws = dirichlet_draws(&mixture->data, seed);
    for (int draw = 0; draw < mixture->draws.count; draw++)
        mixture->sigma += mixture->draws.sigmas[draw] / mixture->draws.count;
    return true;
}

Point mixture_point(const Mixture *mixture, Point place)
{
    return frame_unflatten(&mixture->frame,
                           (Point){place.x * mixture->unit, place.y * mixture->unit});
}

void brood_add(Brood *brood, const Mixture *mixture, int site)
{
    Point place = mixture->data.places[site];
    int events = mixture->events->sites[site].count;

    *brood = (Brood){{brood->sum.x + events * place.x, brood->sum.y + events * place.y},
                     brood->events + events,
                     brood->sites + 1};
}

Belief brood_belief(Brood brood, double sigma)
{
    double share = (double)brood.sites / brood.events;

    return group_belief((Group){{share * brood.sum.x, share * brood.sum.y}, brood.sites}, sigma);
}

/* One for each group of each draw. */
static Bumps drawn_bumps(const Mixture *mixture)
{
    const Draws *draws = &mixture->draws;
    double event_mass = 1.0 / draws->count / mixture->events->count;
    Bumps bumps = {0};
    size_t total = 0;

    for (int draw = 0; draw < draws->count; draw++)
        total += (size_t)draws->groups[draw];
    bumps.items = NEW(Bump, total);
    for (int draw = 0; draw < draws->count; draw++)
    {
        const uint16_t *labels = draw_labels(draws, draw);
        Brood broods[MAX_SOURCES];

        for (int group = 0; group < draws->groups[draw]; group++)
            broods[group] = (Brood){0};
        for (int i = 0; i < draws->sites; i++)
            brood_add(&broods[labels[i]], mixture, i);
        for (int group = 0; group < draws->groups[draw]; group++)
            bumps.items[bumps.count++] = (Bump){brood_belief(broods[group], draws->sigmas[draw]),
                                                event_mass * broods[group].events};
        host_tick();
    }
    return bumps;
}

/* The same for beliefs that are much alike, and a hash otherwise. */
static double likeness(Belief belief)
{
    double grade = round(log(belief.variance) / 2 / WIDTH_STEP);
    double step = PLACE_STEP * exp(grade * WIDTH_STEP);
    Random hash = random_stream(llround(belief.mean.x / step), (uint64_t)llround(grade));

    hash = random_stream(llround(belief.mean.y / step), hash.state);
    return random_uniform(&hash);
}

/* Keeps the mass, mean and variance of the two. */
static Bump merged(Bump a, Bump b)
{
    double share = b.mass / (a.mass + b.mass);
    Point from = a.belief.mean;
    Point to = b.belief.mean;

    return (Bump){{{from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)},
                   (1 - share) * a.belief.variance + share * b.belief.variance +
                       share * (1 - share) * squared_gap(from, to) / 2},
                  a.mass + b.mass};
}

/* Tens of thousands of bumps become the few hundred that can be told apart. Frees `all`. */
static Bumps distinct_bumps(Bumps all, double least_variance)
{
    Keyed *keys = NEW(Keyed, all.count);
    Bumps few = {NEW(Bump, all.count), 0};

    for (size_t i = 0; i < all.count; i++)
    {
        all.items[i].belief.variance = greater(all.items[i].belief.variance, least_variance);
        keys[i] = (Keyed){likeness(all.items[i].belief), i};
        host_tick_at(i);
    }
    sort_keyed(keys, all.count);
    for (size_t i = 0; i < all.count; i++)
    {
        Bump bump = all.items[keys[i].index];

        if (i > 0 && keys[i].key == keys[i - 1].key)
            few.items[few.count - 1] = merged(few.items[few.count - 1], bump);
        else
            few.items[few.count++] = bump;
        host_tick_at(i);
    }
    host_free(keys);
    host_free(all.items);
    return few;
}

/* Frees `sharp`. */
static Bumps with_halos(Bumps sharp, double sigma)
{
    Bumps all = {NEW(Bump, 2 * sharp.count + 1), 0};

    for (size_t i = 0; i < sharp.count; i++)
    {
        Bump bump = sharp.items[i];

        all.items[all.count++] = (Bump){bump.belief, (1 - HALO_SHARE - PRIOR_SHARE) * bump.mass};
        bump.belief.variance += sigma * sigma;
        all.items[all.count++] = (Bump){bump.belief, HALO_SHARE * bump.mass};
        host_tick_at(i);
    }
    all.items[all.count++] = (Bump){{{0, 0}, 1}, PRIOR_SHARE};
    host_free(sharp.items);
    return all;
}

/* The density of the source of an event picked at random, with no bump under `least` units wide. */
static Field density_field(const Mixture *mixture, double least)
{
    Bumps sharp = distinct_bumps(drawn_bumps(mixture), least * least);
    Bumps bumps = distinct_bumps(with_halos(sharp, mixture->sigma), least * least);
    FieldSource *sources = NEW(FieldSource, bumps.count);
    double *widths = NEW(double, bumps.count);
    Field field = {
        sources,
        (int)bumps.count,
        {.kind = CURVE_NORMAL, .scale = 1, .log_gain = -log(2 * M_PI) - 2 * log(mixture->unit)},
        METRIC_EUCLIDEAN,
        .widths = widths};

    for (size_t i = 0; i < bumps.count; i++)
    {
        Belief belief = bumps.items[i].belief;

        sources[i] = (FieldSource){.at = mixture_point(mixture, belief.mean),
                                   .weight = bumps.items[i].mass / belief.variance};
        widths[i] = sqrt(belief.variance) * mixture->unit;
        host_tick_at(i);
    }
    host_free(bumps.items);
    return field;
}

static bool fit_mixture(Fit *fit)
{
    const MixtureOptions *options = fit->model.settings;

    fit->state = NEW(Mixture, 1);
    return mixture_fit(fit->events, options->sigma, options->seed, fit->state);
}

static Map plan_mixture(Fit *fit, const GridOptions *options)
{
    const Mixture *mixture = fit->state;
    const Events *events = fit->events;
    /* No source is less sure than that of one site alone, which is a normal of sigma about it. */
    double margin = 3 * mixture->sigma * mixture->unit;

    return density_map(events, options, events_area(events, METRIC_EUCLIDEAN, margin));
}

static Surface fill_mixture(const Fit *fit, const Map *map, Scale scale)
{
    const Mixture *mixture = fit->state;
    /* A bump under half a cell wide would be hit or missed by the cells' centres, by luck. */
    double least = lesser(grid_cell_size(&map->grid) / 2 / mixture->unit, 1e60);

    return field_surface(density_field(mixture, least), map, COMBINE_SUM, scale);
}

static void score_mixture(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    field_log_scores(density_field(fit->state, 0), &fit->events->frame, COMBINE_SUM, places, count,
                     log_scores);
}

static Description describe_mixture(const Fit *fit)
{
    const Mixture *mixture = fit->state;

    return description_of("A mixture of an unknown number of sources, whose events scatter with a "
                          "standard deviation of %.4g%s.",
                          mixture->sigma * mixture->unit, fit->events->frame.srid ? " m" : "");
}

Model mixture_model(const MixtureOptions *options)
{
    static const ModelKind kind = {MEANING_ANCHOR_DENSITY, false,        fit_mixture,
                                   plan_mixture,           fill_mixture, score_mixture,
                                   describe_mixture};

    return (Model){&kind, options};
}
