/*
 * The mixture as a model: its draws become a sum of normal densities, for a map or single places.
 */
#include "core/engine/normal_sums.h"
#include "core/engine/vector.h"
#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/models/field_scores.h"
#include "core/models/map_planning.h"
#include "core/models/mixture.h"

/*
 * Real scatter is not normal, so a large group is surer of its source than it should be, and the
 * order of the cells off its peak would be luck. These shares of the surface give them one: a halo
 * round each source as wide as its scatter, and the prior.
 */
#define HALO_SHARE 0.02
#define PRIOR_SHARE 1e-3

/* As a share of the prior, which is in every cell. */
#define NEGLIGIBLE 1e-4

/* Components within this many deviations, and a factor of 2 in variance, are drawn as one. */
#define PLACE_STEP 0.7

typedef struct
{
    Component *items;
    size_t count;
} ComponentList;

/* Gathers tens of thousands of components into the few hundred that can be told apart. */
typedef struct
{
    ComponentList merged;
    uint64_t *keys;  /* of each of those */
    uint32_t *slots; /* a hash table of their positions, from 1 */
    size_t mask;
} ComponentMerger;

typedef struct
{
    Mixture mixture;
    ComponentList peaks;
    ComponentList halos; /* and the prior */
} MixtureDensity;

static ComponentMerger merger_for(size_t most)
{
    size_t slots = 16;

    while (slots < most + most / 4)
        slots *= 2;

    Component *items = NEW(Component, most);
    uint64_t *keys = NEW(uint64_t, most);

    return (ComponentMerger){{items, 0}, keys, NEW_ZEROED(uint32_t, slots), slots - 1};
}

/* The same for components that are much alike, and a hash otherwise. */
static uint64_t likeness(Component component)
{
    uint64_t octave = bits_of(component.variance) >> 52;
    double steps = 1 / (PLACE_STEP * sqrt(M_SQRT2 * from_bits(octave << 52)));
    Random hash = random_stream((int64_t)floor(component.mean.x * steps + 0.5), octave);

    return random_stream((int64_t)floor(component.mean.y * steps + 0.5), hash.state).state;
}

static void merger_add(ComponentMerger *merger, Component component)
{
    uint64_t key = likeness(component);
    size_t slot = key & merger->mask;

    if (!(component.share > 0))
        return;
    for (; merger->slots[slot] != 0; slot = (slot + 1) & merger->mask)
    {
        size_t known = merger->slots[slot] - 1;

        if (merger->keys[known] == key)
        {
            merger->merged.items[known] = components_merged(merger->merged.items[known], component);
            return;
        }
    }
    merger->keys[merger->merged.count] = key;
    merger->merged.items[merger->merged.count++] = component;
    merger->slots[slot] = (uint32_t)merger->merged.count;
}

static ComponentList merger_finish(ComponentMerger *merger)
{
    host_free(merger->slots);
    host_free(merger->keys);
    return merger->merged;
}

/* Adds them with their shares multiplied, and their variances widened and then raised to `least`.
 */
static void merger_add_all(ComponentMerger *merger, ComponentList all, double factor,
                           double widening, double least)
{
    for (size_t i = 0; i < all.count; i++)
    {
        Component component = all.items[i];

        merger_add(merger,
                   (Component){component.mean, greater(component.variance + widening, least),
                               factor * component.share});
        host_tick_at(i);
    }
}

static ComponentList peaks_of(const Draws *draws)
{
    size_t total = 0;

    for (int i = 0; i < draws->count; i++)
        total += (size_t)draws->items[i].count;

    ComponentMerger merger = merger_for(total);

    for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
    {
        merger_add_all(&merger, (ComponentList){draw->components, (size_t)draw->count},
                       (1 - HALO_SHARE - PRIOR_SHARE) / draws->count, 0, 0);
        host_tick();
    }
    return merger_finish(&merger);
}

static ComponentList halos_of(ComponentList peaks, double sigma)
{
    ComponentMerger merger = merger_for(peaks.count + 1);

    merger_add_all(&merger, peaks, HALO_SHARE / (1 - HALO_SHARE - PRIOR_SHARE), sigma * sigma, 0);
    merger_add(&merger, (Component){{0, 0}, 1, PRIOR_SHARE});
    return merger_finish(&merger);
}

static bool fit_mixture(Fit *fit)
{
    MixtureDensity *density = fit->state = NEW(MixtureDensity, 1);

    if (!mixture_fit(fit->events, fit->model.settings, &density->mixture))
        return false;
    density->peaks = peaks_of(&density->mixture.draws);
    density->halos = halos_of(density->peaks, density->mixture.sigma);
    return true;
}

/* Its sums are 2 pi times the components' density in a square unit. */
static Field field_of(const Mixture *mixture, ComponentList components)
{
    FieldSource *sources = NEW(FieldSource, components.count);
    double *widths = NEW(double, components.count);

    for (size_t i = 0; i < components.count; i++)
    {
        Component component = components.items[i];

        sources[i] = (FieldSource){mixture_point(mixture, component.mean),
                                   component.share / component.variance};
        widths[i] = sqrt(component.variance) * mixture->unit;
        host_tick_at(i);
    }
    return (Field){sources, (int)components.count, .curve = {.kind = CURVE_NORMAL, .scale = 1},
                   .metric = METRIC_EUCLIDEAN, .widths = widths};
}

/* What turns those sums into probabilities in a square metre. */
static double log_gain_of(const Mixture *mixture)
{
    return -log(2 * M_PI) - 2 * log(mixture->unit);
}

static Surface summed(const Mixture *mixture, ComponentList components, const Grid *grid,
                      double negligible)
{
    Field field = field_of(mixture, components);

    return normal_sums(&field, grid, negligible);
}

/* The least that `summed` gives for the prior. */
static double prior_at_farthest_corner(const Mixture *mixture, const Grid *grid)
{
    Box box = grid_extent(grid);
    double farthest = 0;

    for (int corner = 0; corner < 4; corner++)
    {
        Point at = {corner % 2 ? box.left : box.right, corner / 2 ? box.top : box.bottom};

        farthest = greater(farthest, squared_gap(mixture_place(mixture, at), (Point){0, 0}));
    }
    return PRIOR_SHARE * exp(-lesser(farthest / 2, 100));
}

/* The sum of both lists. A peak under half a cell wide would be hit or missed by luck. */
static Surface summed_on_cells(const Mixture *mixture, ComponentList one, ComponentList other,
                               const Grid *grid)
{
    double least = lesser(grid_cell_size(grid) / 2 / mixture->unit, 1e30);
    ComponentMerger merger = merger_for(one.count + other.count);

    merger_add_all(&merger, one, 1, 0, least * least);
    merger_add_all(&merger, other, 1, 0, least * least);
    return summed(mixture, merger_finish(&merger), grid,
                  NEGLIGIBLE * prior_at_farthest_corner(mixture, grid) / greater(least * least, 1));
}

static Map plan_mixture(Fit *fit, const GridOptions *options)
{
    const Mixture *mixture = &((const MixtureDensity *)fit->state)->mixture;
    const Events *events = fit->events;
    /* No source is less sure than that of one site alone, which is a normal of sigma about it. */
    double margin = 3 * mixture->sigma * mixture->unit;

    return density_map(events, options, events_area(events, METRIC_EUCLIDEAN, margin));
}

/*
 * Off the peaks too, ground that was searched in vain must rank below ground that was not. `effort`
 * is a share of that at a thinly surveyed site, where this is 1.
 */
static double halo_factor(double effort)
{
    return 0.5 + 1 / (1 + effort);
}

/* What effort_near gives at each cell, as a share of that at the thinly surveyed site. */
static Surface effort_surface(const Mixture *mixture, const Grid *grid)
{
    double variance = mixture->sigma * mixture->sigma;
    double scale = variance / reference_effort(&mixture->survey, mixture->sigma);
    int count = 0;
    Component *bins = effort_bins(mixture->survey.effort, mixture->sigma, &count);

    for (int i = 0; i < count; i++)
        bins[i] = (Component){bins[i].mean, bins[i].variance + variance, bins[i].share * scale};
    return summed(mixture, (ComponentList){bins, (size_t)count}, grid, 1e-8);
}

static Surface surveyed_sums(const MixtureDensity *density, const Grid *grid)
{
    const Mixture *mixture = &density->mixture;
    Surface sums = summed_on_cells(mixture, density->halos, (ComponentList){0}, grid);
    Surface other = effort_surface(mixture, grid);

    for (size_t cell = 0; cell < grid_cells(grid); cell++)
    {
        sums.wide[cell] *= halo_factor(other.wide[cell]);
        host_tick_at(cell);
    }
    surface_free(&other);
    other = summed_on_cells(mixture, density->peaks, (ComponentList){0}, grid);
    for (size_t cell = 0; cell < grid_cells(grid); cell++)
    {
        sums.wide[cell] += other.wide[cell];
        host_tick_at(cell);
    }
    surface_free(&other);
    return sums;
}

static Surface fill_mixture(const Fit *fit, const Map *map, Scale scale)
{
    const MixtureDensity *density = fit->state;
    const Mixture *mixture = &density->mixture;
    Surface surface = mixture->survey.effort
                          ? surveyed_sums(density, &map->grid)
                          : summed_on_cells(mixture, density->peaks, density->halos, &map->grid);
    Scaling scaling = {COMBINE_SUM, scale, log_gain_of(mixture), .tails_vanish = true,
                       .wide = true};

    surface_keep(&surface, map->inside);
    surface_finish(&surface, &scaling);
    return surface;
}

static void score_mixture(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const MixtureDensity *density = fit->state;
    const Mixture *mixture = &density->mixture;
    const Frame *frame = &fit->events->frame;
    const SurveyEffort *effort = mixture->survey.effort;
    double reference = reference_effort(&mixture->survey, mixture->sigma);
    double *halos = NEW(double, count);

    field_log_scores(field_of(mixture, density->peaks), frame, COMBINE_SUM, places, count,
                     log_scores);
    field_log_scores(field_of(mixture, density->halos), frame, COMBINE_SUM, places, count, halos);
    for (size_t i = 0; i < count; i++)
    {
        if (effort)
            halos[i] += log(
                halo_factor(effort_near(effort, mixture_place(mixture, places[i]), mixture->sigma) /
                            reference));

        double high = greater(log_scores[i], halos[i]);

        if (high > -(double)INFINITY)
            log_scores[i] =
                high + log1p(exp(lesser(log_scores[i], halos[i]) - high)) + log_gain_of(mixture);
        host_tick_at(i << 4);
    }
    host_free(halos);
}

static Description describe_mixture(const Fit *fit)
{
    static const char *const readings[] = {
        [LAYOUT_ADDRESSES] = "",
        [LAYOUT_LATTICE] = " The sites lie on a lattice, so each event at a site counts in full.",
        [LAYOUT_TRAPS] = " The sites are taken for traps, so each event at a site counts in full."};
    const Mixture *mixture = &((const MixtureDensity *)fit->state)->mixture;

    return description_of("A mixture of an unknown number of sources, whose events scatter with a "
                          "standard deviation of %.5g%s.%s",
                          mixture->sigma * mixture->unit, fit->events->frame.srid ? " m" : "",
                          readings[mixture->layout]);
}

Model mixture_model(const MixtureOptions *options)
{
    static const ModelKind kind = {.meaning = MEANING_ANCHOR_DENSITY,
                                   .fit = fit_mixture,
                                   .plan_map = plan_mixture,
                                   .fill = fill_mixture,
                                   .score = score_mixture,
                                   .describe = describe_mixture};

    return (Model){&kind, options};
}
