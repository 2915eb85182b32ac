#include "core/models/home_ratio.h"

#include "core/engine/vector.h"
#include "core/host/host.h"

/* Finer smoothing would mostly find the same offenders and households again. */
#define FINEST_BANDWIDTH 0.2
#define EXPECTED_STEP 0.25

/* Ground where no offender has lived keeps this share of the usual density of homes. */
#define EMPTY_GROUND 0.02

/* The gain in log likelihood that a step to bolder smoothing must bring. */
#define COST_OF_A_STEP 0.7

/*
 * Even the finest kernel blurs tight estates, which a bare kernel and a power undo. Homes on file
 * cluster more than those still to be found, so this must gain that much in each trial.
 */
#define COST_OF_SHARPENING 0.15
#define SHARPENING_POWER 1.5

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
    PLACES_A_KERNEL = 6,
    PLACES_A_TRIAL = 16, /* the true home, then decoys */
    TRIAL_PLACES = MOST_TRIALS * PLACES_A_TRIAL
};

/* A wide skirt on each home's kernel hedges against a bandwidth that is too narrow. */
static const double skirted[BLENDED_SCALES] = {0.75, 0.17, 0.08};
static const double bare[BLENDED_SCALES] = {0.92, 0.05, 0.03};

/* The candidates, the most cautious first. */
static const double prior_homes[PRIORS] = {6.4, 1.6, 0.4, 0.1}; /* added under each kernel */
static const double evennesses[EVENNESSES] = {1, 0.3, 0.1}; /* usual densities added to expected */

/* Solved offences, each with its true home and decoys as far away as other offenders live. */
typedef struct
{
    int count;
    Journey journeys[MOST_TRIALS];
    float homes[HOME_SCALES][TRIAL_PLACES]; /* without the true one */
    float expected[TRIAL_PLACES];
    float ratios[TRIAL_PLACES];
    double usual_density;
} HomeTrials;

WeightedPoints weighted_points(int most)
{
    return (WeightedPoints){.items = NEW(FieldSource, most), .box = box_empty()};
}

void add_weighted_point(WeightedPoints *points, Point at, double weight)
{
    host_tick_at((size_t)points->count);
    points->items[points->count++] = (FieldSource){at, weight};
    points->box = box_with(points->box, at);
    points->weight += weight;
}

Lattice density_of(const WeightedPoints *points, double bandwidth)
{
    return lattice_density(points->items, points->count, points->box, bandwidth);
}

Lattice expected_homes(const WeightedPoints *offences, const JourneyDecay *decay, double bandwidth)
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

static void score_places(HomeTrials *trials, int trial, const Lattice *homes,
                         const Lattice *expected)
{
    const Journey *journey = &trials->journeys[trial];
    int first = trial * PLACES_A_TRIAL;

    for (int i = first; i < first + PLACES_A_TRIAL; i++)
    {
        const Journey *other = &trials->journeys[(int)(fmod(i * M_SQRT2, 1) * trials->count)];
        double length = length_of(other->home, other->offence);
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
    trials->usual_density += (double)trials->expected[first] / trials->count;
}

static void set_trial_ratios(HomeTrials *trials, int scale, const HomeRatio *ratio)
{
    float blend[BLENDED_SCALES];
    float added_to_homes = (float)ratio->added_to_homes;
    float added_to_expected = (float)ratio->added_to_expected;

    for (int part = 0; part < BLENDED_SCALES; part++)
        blend[part] = (float)ratio->blend[part];
    for (int i = 0; i < trials->count * PLACES_A_TRIAL; i++)
    {
        float homes = added_to_homes;

        for (int part = 0; part < BLENDED_SCALES; part++)
            homes += blend[part] * trials->homes[scale + part][i];
        trials->ratios[i] = homes / (trials->expected[i] + added_to_expected);
    }
}

/* The log likelihood of picking each true home from among its decoys. */
static double trials_score(const HomeTrials *trials, double power)
{
    double score = 0;

    for (int trial = 0; trial < trials->count; trial++)
    {
        const float *ratios = trials->ratios + (ptrdiff_t)trial * PLACES_A_TRIAL;
        float total = 0;

        for (int i = 0; i < PLACES_A_TRIAL; i++)
            total += power == 1 ? ratios[i] : powf(ratios[i], (float)power);
        score += power * (double)logf(ratios[0]) - (double)logf(total);
    }
    return score;
}

/* Sets the bandwidth and the constants that do best in the trials, and returns the first scale. */
static int choose_smoothing(HomeRatio *ratio, HomeTrials *trials)
{
    HomeRatio tried = *ratio;
    double best = -INFINITY;
    int best_scale = 0;

    for (int candidate = 0; candidate < BANDWIDTHS * PRIORS * EVENNESSES; candidate++)
    {
        int scale = candidate % BANDWIDTHS;
        int prior = candidate / BANDWIDTHS % PRIORS;
        double evenness = evennesses[candidate / (BANDWIDTHS * PRIORS)];

        tried.bandwidth = FINEST_BANDWIDTH * (1 << scale);

        double added = prior_homes[prior] * kernel_height(tried.bandwidth);

        tried.added_to_homes = added + EMPTY_GROUND * trials->usual_density;
        tried.added_to_expected = added + evenness * trials->usual_density;
        set_trial_ratios(trials, scale, &tried);

        double score = trials_score(trials, 1) - COST_OF_A_STEP * (prior - scale);

        if (score > best)
        {
            best = score;
            best_scale = scale;
            *ratio = tried;
        }
    }
    host_tick();
    return best_scale;
}

static void try_sharpening(HomeRatio *ratio, HomeTrials *trials, int scale)
{
    HomeRatio sharp = *ratio;

    sharp.blend = bare;
    sharp.power = SHARPENING_POWER;
    set_trial_ratios(trials, scale, ratio);

    double plain_score = trials_score(trials, 1);

    set_trial_ratios(trials, scale, &sharp);
    if (trials_score(trials, sharp.power) - plain_score >
        COST_OF_SHARPENING * (trials->count + MOST_TRIALS / 10.0))
        *ratio = sharp;
}

HomesAt homes_at(const HomeRatio *ratio, Point place)
{
    const double *blend = ratio->blend;
    double skirt = blend[1] * lattice_at(&ratio->homes[1], place) +
                   blend[2] * lattice_at(&ratio->homes[2], place);
    double homes = blend[0] * lattice_at(&ratio->homes[0], place) + skirt + ratio->added_to_homes;
    double inverse = 1 / (lattice_at(&ratio->expected, place) + ratio->added_to_expected);
    double broad = ratio->bandwidth == FINEST_BANDWIDTH
                       ? skirt / (1 - blend[0]) + ratio->added_to_homes
                       : homes;
    double raised =
        ratio->power == 1 ? 1 : vector_exp((ratio->power - 1) * vector_log(homes * inverse, false));

    return (HomesAt){homes * raised, homes * inverse * raised, broad * inverse};
}

/* One step of proportional fitting, after which each kernel has about its share of the homes. */
static void set_scale_gains(HomeRatio *ratio, const HomeTrials *trials, const JourneyDecay *decay)
{
    double found[DECAY_SCALES] = {0};

    for (int trial = 0; trial < trials->count; trial++)
    {
        Point offence = trials->journeys[trial].offence;
        double masses[DECAY_SCALES] = {0};
        double total = 0;

        for (int i = 0; i < PLACES_A_KERNEL; i++)
        {
            double radius = sqrt(-2 * log((i + 0.5) / PLACES_A_KERNEL));
            double angle = (trial * PLACES_A_KERNEL + i) * GOLDEN_ANGLE;
            Point step = {radius * cos(angle), radius * sin(angle)};

            for (int scale = 0; scale < DECAY_SCALES; scale++)
                masses[scale] += homes_at(ratio, (Point){offence.x + decay_scale(scale) * step.x,
                                                         offence.y + decay_scale(scale) * step.y})
                                     .ratio;
        }
        for (int scale = 0; scale < DECAY_SCALES; scale++)
            total += decay->shares[scale] * masses[scale];
        for (int scale = 0; scale < DECAY_SCALES; scale++)
            found[scale] += masses[scale] / total;
    }
    for (int scale = 0; scale < DECAY_SCALES; scale++)
        ratio->scale_gains[scale] = (trials->count + 1) / (found[scale] + 1);
    host_tick();
}

/* An even sample of offenders, and one journey of each. */
static HomeTrials *sample_trials(const LocalJourneys *journeys, double offenders,
                                 const Lattice *homes, const Lattice *expected)
{
    HomeTrials *trials = NEW_ZEROED(HomeTrials, 1);
    double stride = greater(offenders / MOST_TRIALS, 1);
    double due = 0.501 * lesser(stride, offenders);

    for (int i = 0; i < journeys->count && trials->count < MOST_TRIALS; i++)
    {
        due -= journeys->items[i].weight;
        if (due < 0)
        {
            trials->journeys[trials->count++] = journeys->items[i];
            due += stride;
        }
        host_tick_at((size_t)i);
    }
    for (int trial = 0; trial < trials->count; trial++)
        score_places(trials, trial, homes, expected);
    return trials;
}

HomeRatio home_ratio_fit(const LocalJourneys *journeys, const JourneyDecay *decay)
{
    HomeRatio ratio = {.blend = skirted, .power = 1, .added_to_homes = 1, .added_to_expected = 1};

    for (int scale = 0; scale < DECAY_SCALES; scale++)
        ratio.scale_gains[scale] = 1;
    if (journeys->count == 0)
        return ratio;

    WeightedPoints homes = weighted_points(journeys->count);
    WeightedPoints offences = weighted_points(journeys->count);
    Lattice densities[HOME_SCALES];

    for (int i = 0; i < journeys->count; i++)
    {
        const Journey *journey = &journeys->items[i];

        if (i == 0 || !same_point(journey->home, journey[-1].home))
            add_weighted_point(&homes, journey->home, 1);
        add_weighted_point(&offences, journey->offence, journey->weight);
    }
    for (int scale = 0; scale < HOME_SCALES; scale++)
        densities[scale] = density_of(&homes, FINEST_BANDWIDTH * (1 << scale));
    ratio.expected = expected_homes(&offences, decay, EXPECTED_STEP);

    HomeTrials *trials = sample_trials(journeys, offences.weight, densities, &ratio.expected);
    int first = choose_smoothing(&ratio, trials);

    try_sharpening(&ratio, trials, first);
    for (int scale = 0; scale < HOME_SCALES; scale++)
        if (scale >= first && scale < first + BLENDED_SCALES)
            ratio.homes[scale - first] = densities[scale];
        else
            host_free(densities[scale].values);
    set_scale_gains(&ratio, trials, decay);
    host_free(trials);
    host_free(homes.items);
    host_free(offences.items);
    return ratio;
}
