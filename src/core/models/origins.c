#include "core/models/origins.h"

#include "core/host/host.h"
#include "core/host/sort.h"

/* Lengths are in median journeys. Finer smoothing would mostly find the same offenders again. */
#define FINEST_BANDWIDTH (1.0 / 7)
#define EXPECTED_STEP 0.25
#define NEIGHBOURS_BANDWIDTHS 2.5
#define FARTHEST_NEIGHBOUR 2.0
#define SAME_ADDRESS 0.05

/* Ground where no offender has lived keeps this share of the usual density of homes. */
#define EMPTY_GROUND 0.02

/* The gain in log likelihood that a step to bolder smoothing must bring. */
#define COST_OF_A_STEP 0.7

/* A kernel with fewer of the homes than this is not worth a lattice. */
#define FAINT_SHARE 0.003

#define GOLDEN_ANGLE 2.399963229728653

enum
{
    BANDWIDTHS = 3,
    HOME_SCALES = BANDWIDTHS + BLENDED_SCALES - 1,
    PRIORS = 4,
    EVENNESSES = 3,
    MOST_TRIALS = 500,
    PLACES_A_TRIAL = 16 /* the true home, then decoys */
};

/* A wider skirt on each home's kernel hedges against a bandwidth that is too narrow. */
static const double blend[BLENDED_SCALES] = {0.6, 0.25, 0.15};

/* The candidates, the most cautious first. */
static const double prior_homes[PRIORS] = {6.4, 1.6, 0.4, 0.1}; /* added under each kernel */
static const double evennesses[EVENNESSES] = {3, 0.5, 0.1}; /* usual densities added to expected */

typedef struct
{
    FieldSource *items;
    int count;
    Box box;
    double weight;
} WeightedPoints;

/* Solved offences, each with its true home and decoys as far away as other offenders live. */
typedef struct
{
    int count;
    float homes[HOME_SCALES][MOST_TRIALS * PLACES_A_TRIAL]; /* without the true one */
    float expected[MOST_TRIALS * PLACES_A_TRIAL];
    double usual_density;
} OriginTrials;

static WeightedPoints sources_for(int most)
{
    return (WeightedPoints){.items = NEW(FieldSource, most), .box = box_empty()};
}

static void add_source(WeightedPoints *sources, Point at, double weight)
{
    host_tick_at((size_t)sources->count);
    sources->items[sources->count++] = (FieldSource){at, weight};
    sources->box = box_with(sources->box, at);
    sources->weight += weight;
}

static Lattice density_of(const WeightedPoints *sources, double sigma)
{
    return lattice_density(sources->items, sources->count, sources->box, sigma);
}

/* The homes that the decay expects from these offences, smoothed as the observed ones are. */
static Lattice expected_homes(const WeightedPoints *offences, const JourneyDecay *decay,
                              double bandwidth)
{
    double reach = journey_decay_reach(decay, 0.005) + 2 * bandwidth;
    Box box = offences->box;
    Lattice sum = lattice_over(
        (Box){box.left - reach, box.bottom - reach, box.right + reach, box.top + reach},
        greater(EXPECTED_STEP, bandwidth / 2));
    double share = 0;

    for (int i = 0; i < DECAY_SCALES; i++)
    {
        share += decay->shares[i];
        /* Kernels much narrower than the smoothing are alike, and go with the next. */
        if (decay_scale(i) < bandwidth / 2 || share < FAINT_SHARE)
            continue;

        Lattice part = density_of(offences, hypot(decay_scale(i), bandwidth));

        lattice_add(&sum, &part, share);
        host_free(part.values);
        share = 0;
    }
    return sum;
}

static double kernel_height(double bandwidth)
{
    return 1 / (2 * M_PI * bandwidth * bandwidth);
}

static void set_constants(Origins *origins, double usual_density, int prior, int evenness)
{
    double added = prior_homes[prior] * kernel_height(origins->bandwidth);

    origins->added_to_homes = added + EMPTY_GROUND * usual_density;
    origins->added_to_expected = added + evennesses[evenness] * usual_density;
}

static void add_trial(OriginTrials *trials, const Journey *journey, const LocalJourneys *journeys,
                      const Lattice *homes, const Lattice *expected)
{
    int first = trials->count++ * PLACES_A_TRIAL;

    for (int i = first; i < first + PLACES_A_TRIAL; i++)
    {
        double length = journeys->lengths[(int)(fmod(i * M_SQRT2, 1) * journeys->length_count)];
        Point place = i == first ? journey->home
                                 : (Point){journey->offence.x + length * cos(i * GOLDEN_ANGLE),
                                           journey->offence.y + length * sin(i * GOLDEN_ANGLE)};

        for (int scale = 0; scale < HOME_SCALES; scale++)
            trials->homes[scale][i] =
                (float)greater(lattice_at(&homes[scale], place) -
                                   lattice_part_from(&homes[scale], journey->home, place),
                               0);
        trials->expected[i] = (float)lattice_at(expected, place);
    }
    trials->usual_density +=
        ((double)trials->expected[first] - trials->usual_density) / trials->count;
}

/* The log likelihood of picking each true home from among its decoys. */
static double trials_score(const OriginTrials *trials, int scale, const Origins *origins)
{
    double score = 0;

    for (int first = 0; first < trials->count * PLACES_A_TRIAL; first += PLACES_A_TRIAL)
    {
        float ratios[PLACES_A_TRIAL];
        float total = 0;

        for (int i = 0; i < PLACES_A_TRIAL; i++)
        {
            float homes = (float)origins->added_to_homes;

            for (int part = 0; part < BLENDED_SCALES; part++)
                homes += (float)blend[part] * trials->homes[scale + part][first + i];
            ratios[i] = homes / (trials->expected[first + i] + (float)origins->added_to_expected);
        }
        for (int i = 0; i < PLACES_A_TRIAL; i++)
            total += ratios[i];
        score += (double)logf(ratios[0] / total);
    }
    return score;
}

/* Sets the bandwidth and the constants that do best in the trials, and returns the first scale. */
static int choose_smoothing(Origins *origins, const OriginTrials *trials)
{
    Origins tried = *origins;
    double best = -INFINITY;
    int best_scale = 0;

    for (int scale = 0; scale < BANDWIDTHS; scale++)
        for (int prior = 0; prior < PRIORS; prior++)
            for (int evenness = 0; evenness < EVENNESSES; evenness++)
            {
                tried.bandwidth = FINEST_BANDWIDTH * (1 << scale);
                set_constants(&tried, trials->usual_density, prior, evenness);

                double score =
                    trials_score(trials, scale, &tried) - COST_OF_A_STEP * (prior - scale);

                if (score > best)
                {
                    best = score;
                    best_scale = scale;
                    *origins = tried;
                }
            }
    return best_scale;
}

static void fit_all_homes(Origins *origins, const LocalJourneys *journeys,
                          const JourneyDecay *decay)
{
    WeightedPoints homes = sources_for(journeys->count);
    WeightedPoints offences = sources_for(journeys->count);
    Lattice densities[HOME_SCALES];
    OriginTrials *trials = NEW_ZEROED(OriginTrials, 1);

    for (int i = 0; i < journeys->count; i++)
    {
        const Journey *journey = &journeys->items[i];

        if (i == 0 || !same_point(journey->home, journey[-1].home))
            add_source(&homes, journey->home, 1);
        add_source(&offences, journey->offence, journey->weight);
    }
    for (int scale = 0; scale < HOME_SCALES; scale++)
        densities[scale] = density_of(&homes, FINEST_BANDWIDTH * (1 << scale));
    origins->expected = expected_homes(&offences, decay, EXPECTED_STEP);

    /* An even sample of offenders, and one journey of each. */
    double stride = greater(offences.weight / MOST_TRIALS, 1);
    double due = 0.501 * lesser(stride, offences.weight);

    for (int i = 0; i < journeys->count && trials->count < MOST_TRIALS; i++)
    {
        due -= journeys->items[i].weight;
        if (due < 0)
        {
            add_trial(trials, &journeys->items[i], journeys, densities, &origins->expected);
            due += stride;
        }
        host_tick_at((size_t)i);
    }

    int first = choose_smoothing(origins, trials);

    for (int scale = 0; scale < HOME_SCALES; scale++)
        if (scale >= first && scale < first + BLENDED_SCALES)
            origins->homes[scale - first] = densities[scale];
        else
            host_free(densities[scale].values);
    host_free(trials);
    host_free(homes.items);
    host_free(offences.items);
}

/* Adds an Epanechnikov weight to the `wanted` journeys that end nearest the site. */
static void weigh_neighbours(const LocalJourneys *journeys, FieldSource site, size_t wanted,
                             Keyed *near, double *squares, double *weights)
{
    double limit = FARTHEST_NEIGHBOUR * FARTHEST_NEIGHBOUR;
    size_t count = 0;

    for (size_t i = 0; i < (size_t)journeys->count; i++)
    {
        Point at = journeys->items[i].offence;
        double square =
            (at.x - site.at.x) * (at.x - site.at.x) + (at.y - site.at.y) * (at.y - site.at.y);

        near[count] = (Keyed){square, i};
        squares[count] = square;
        count += square < limit;
        host_tick_at(i);
    }
    if (count > wanted)
        limit = select_rank(squares, count, wanted) + SAME_ADDRESS * SAME_ADDRESS;
    for (size_t i = 0; i < count; i++)
        if (near[i].key < limit)
            weights[near[i].index] += site.weight * (1 - near[i].key / limit);
}

/* For each journey, from 0 to 1. */
static double *neighbour_weights(const LocalJourneys *journeys, const FieldSource *sites,
                                 int site_count)
{
    double *weights = NEW_ZEROED(double, journeys->count);
    double *squares = NEW(double, journeys->count);
    Keyed *near = NEW(Keyed, journeys->count);
    size_t wanted = (size_t)(12 + 0.75 * sqrt(journeys->count));
    double most = 0;

    for (int i = 0; i < site_count; i++)
    {
        weigh_neighbours(journeys, sites[i], wanted, near, squares, weights);
        most = greater(most, sites[i].weight);
    }
    for (int i = 0; i < journeys->count; i++)
        most = greater(most, weights[i]);
    for (int i = 0; i < journeys->count; i++)
        weights[i] /= most;
    host_free(squares);
    host_free(near);
    return weights;
}

static double skirt_of_homes(const Origins *origins, Point place)
{
    return blend[1] * lattice_at(&origins->homes[1], place) +
           blend[2] * lattice_at(&origins->homes[2], place);
}

/* The ratio for all offenders, smoothed about as much as the neighbours are. */
static double broad_ratio(const Origins *origins, double skirt, double expected)
{
    return (skirt / (1 - blend[0]) + origins->added_to_homes) /
           (expected + origins->added_to_expected);
}

/* How many neighbours the decay and the ratio for all offenders expect between them. */
static double expected_neighbours(const Origins *origins)
{
    const Lattice *lattice = &origins->neighbours_expected;
    double total = 0;

    for (int row = 0; row < lattice->rows; row++)
        for (int column = 0; column < lattice->columns; column++)
        {
            Point node = lattice_node(lattice, column, row);

            total += (double)lattice->values[row * lattice->columns + column] *
                     broad_ratio(origins, skirt_of_homes(origins, node),
                                 lattice_at(&origins->expected, node));
        }
    host_tick();
    return total * lattice->step * lattice->step;
}

static void fit_neighbours(Origins *origins, const LocalJourneys *journeys,
                           const JourneyDecay *decay, double *weights)
{
    double bandwidth = NEIGHBOURS_BANDWIDTHS * origins->bandwidth;
    WeightedPoints homes = sources_for(journeys->count);
    WeightedPoints offences = sources_for(journeys->count);

    for (int i = 0; i < journeys->count; i++)
    {
        const Journey *journey = &journeys->items[i];

        if (weights[i] > 1e-6)
        {
            add_source(&homes, journey->home, weights[i] * journey->weight);
            add_source(&offences, journey->offence, weights[i] * journey->weight);
        }
    }
    if (homes.count > 0)
    {
        origins->neighbours_homes = density_of(&homes, bandwidth);
        origins->neighbours_expected = expected_homes(&offences, decay, bandwidth);
        origins->neighbours_gain = homes.weight / greater(expected_neighbours(origins), 1e-30);
        origins->added_to_neighbours = kernel_height(bandwidth) * (1 + 20 / decay->offenders);
    }
    host_free(homes.items);
    host_free(offences.items);
    host_free(weights);
}

Origins origins_fit(const LocalJourneys *journeys, const JourneyDecay *decay,
                    const FieldSource *sites, int site_count)
{
    Origins origins = {.added_to_homes = 1, .added_to_expected = 1, .added_to_neighbours = 1};

    if (journeys->count == 0)
        return origins;
    fit_all_homes(&origins, journeys, decay);
    fit_neighbours(&origins, journeys, decay, neighbour_weights(journeys, sites, site_count));
    return origins;
}

static double homes_with(const Origins *origins, Point place, double skirt)
{
    return blend[0] * lattice_at(&origins->homes[0], place) + skirt + origins->added_to_homes;
}

double origins_home_density(const Origins *origins, Point place)
{
    return homes_with(origins, place, skirt_of_homes(origins, place));
}

double origins_factor(const Origins *origins, Point place)
{
    double skirt = skirt_of_homes(origins, place);
    double expected = lattice_at(&origins->expected, place);
    double neighbours_expected = origins->neighbours_gain * broad_ratio(origins, skirt, expected) *
                                 lattice_at(&origins->neighbours_expected, place);

    return homes_with(origins, place, skirt) *
           (lattice_at(&origins->neighbours_homes, place) + origins->added_to_neighbours) /
           ((expected + origins->added_to_expected) *
            (neighbours_expected + origins->added_to_neighbours));
}
