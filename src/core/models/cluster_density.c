#include "core/models/cluster_density.h"

#include <string.h>

#include "core/host/host.h"

/* The lattice's step, in peak widths. The trapezoid rule is then within 0.3% on any peak. */
#define LATTICE_STEP 0.8

/* A square is passed over if it cannot hold this share of the volume. */
#define FAINT_SQUARE 1e-3

/* The lattice reaches until about this share of a lone site's peak lies beyond it. */
#define MASS_OFF_LATTICE 3e-4

enum
{
    /* A longer series says no more: its sites are not independent, and no data show that it does.
     */
    MOST_TELLING_SITES = 50,
    MOST_LEVELS = 40 /* beyond which a double cannot place the lattice */
};

/* The integral of (sum / reference)^power, by the trapezoid rule on the squares that matter. */
typedef struct
{
    const ClusterDensity *cluster;
    double step;
    double log_reference;
    double faint_sums[MOST_LEVELS + 1]; /* a square of that level whose sums are lower is faint */
} Quadrature;

static double block_volume(const Quadrature *quadrature, Point middle)
{
    const ClusterDensity *cluster = quadrature->cluster;
    PlaceBlock block;
    double values[BLOCK_PLACES];
    double total = 0;

    block.count = BLOCK_PLACES;
    for (int row = 0; row < BLOCK_SIDE; row++)
        for (int column = 0; column < BLOCK_SIDE; column++)
        {
            block.x[row * BLOCK_SIDE + column] =
                middle.x + (column - (BLOCK_SIDE - 1) / 2.0) * quadrature->step;
            block.y[row * BLOCK_SIDE + column] =
                middle.y + (row - (BLOCK_SIDE - 1) / 2.0) * quadrature->step;
        }
    student_sums(cluster->sources, cluster->count, cluster->width, &block, values);
    raise_values(values, BLOCK_PLACES, cluster->power, -cluster->power * quadrature->log_reference);
    for (int i = 0; i < BLOCK_PLACES; i++)
        total += values[i];
    host_tick();
    return total * quadrature->step * quadrature->step;
}

/* Bounds on the sum within each of four squares. */
static void highest_sums(const ClusterDensity *cluster, const double *xs, const double *ys,
                         double half_side, double *sums)
{
    double narrowness = 1 / (cluster->width * cluster->width);
    double totals[4] = {0};

    for (int i = 0; i < cluster->count; i++)
        for (int square = 0; square < 4; square++)
        {
            double across = greater(fabs(cluster->sources[i].at.x - xs[square]) - half_side, 0);
            double up = greater(fabs(cluster->sources[i].at.y - ys[square]) - half_side, 0);
            double base = 1 + (across * across + up * up) * narrowness;

            totals[square] += cluster->sources[i].weight / (base * base);
        }
    memcpy(sums, totals, sizeof totals);
}

/*
 * The volume in the four squares that meet at a corner. A square at level 0 is one block of the
 * lattice, and each level doubles its side.
 */
static double volume_around(const Quadrature *quadrature, Point corner, int level)
{
    double half_side = BLOCK_SIDE * quadrature->step * (double)((int64_t)1 << level) / 2;
    double xs[4] = {corner.x - half_side, corner.x + half_side, corner.x - half_side,
                    corner.x + half_side};
    double ys[4] = {corner.y - half_side, corner.y - half_side, corner.y + half_side,
                    corner.y + half_side};
    double sums[4];
    double total = 0;

    host_tick();
    highest_sums(quadrature->cluster, xs, ys, half_side, sums);
    for (int i = 0; i < 4; i++)
        if (sums[i] >= quadrature->faint_sums[level])
            total += level == 0 ? block_volume(quadrature, (Point){xs[i], ys[i]})
                                : volume_around(quadrature, (Point){xs[i], ys[i]}, level - 1);
    return total;
}

/* The highest sum at the heaviest source and a sample of the others: near the highest of all. */
static double reference_sum(const ClusterDensity *cluster)
{
    const FieldSource *sources = cluster->sources;
    PlaceBlock block = {.count = cluster->count < BLOCK_PLACES ? cluster->count : BLOCK_PLACES};
    double sums[BLOCK_PLACES];
    double most = 0;

    for (int i = 0; i < cluster->count; i++)
        most = greater(most, sources[i].weight);
    for (int i = 0; i < block.count; i++)
    {
        Point at = sources[i * cluster->count / block.count].at;

        block.x[i] = at.x;
        block.y[i] = at.y;
    }
    student_sums(sources, cluster->count, cluster->width, &block, sums);
    for (int i = 0; i < block.count; i++)
        most = greater(most, sums[i]);
    return most;
}

/* The level at which four squares about the middle hold all of the density that matters. */
static int top_level(const ClusterDensity *cluster, double step)
{
    double reach = 0;

    for (int i = 0; i < cluster->count; i++)
        reach =
            greater(reach, greater(fabs(cluster->sources[i].at.x), fabs(cluster->sources[i].at.y)));
    reach += cluster->width * pow(MASS_OFF_LATTICE, -1 / (4 * cluster->power - 2));
    return (int)clamped(ceil(log2(reach / (BLOCK_SIDE * step))), 0, MOST_LEVELS);
}

static void normalize_cluster(ClusterDensity *cluster)
{
    double peak_width = cluster_peak_width(cluster);
    double reference = reference_sum(cluster);
    /* That of the narrowest peak that is as high as the reference. */
    double least_volume = M_PI * peak_width * peak_width / 2;
    Quadrature quadrature = {cluster, LATTICE_STEP * peak_width, log(reference), {0}};
    double block_side = BLOCK_SIDE * quadrature.step;
    double fall = pow(4, -1 / cluster->power);
    int top = top_level(cluster, quadrature.step);

    quadrature.faint_sums[0] =
        reference *
        pow(FAINT_SQUARE * least_volume / (block_side * block_side), 1 / cluster->power);
    for (int level = 1; level <= top; level++)
        quadrature.faint_sums[level] = quadrature.faint_sums[level - 1] * fall;
    cluster->log_gain = -cluster->power * quadrature.log_reference -
                        log(greater(volume_around(&quadrature, (Point){0, 0}, top), least_volume));
}

ClusterDensity cluster_of(const StandardizedSeries *series, const ClusterModel *model,
                          double usual_spread)
{
    ClusterDensity cluster = {
        .sources = NEW(FieldSource, series->patch_count),
        .count = series->patch_count,
        .width = model->width * exp(log_length_unit(series, model->pull, usual_spread)),
        .power = 1 + model->sharpness *
                         pow(lesser(series->count, MOST_TELLING_SITES) / 10, model->growth)};
    double *shares = emphasized_shares(series, &model->emphasis);

    for (int i = 0; i < cluster.count; i++)
        cluster.sources[i] = (FieldSource){series->patches[i].at, 0};
    for (int i = 0; i < series->count; i++)
    {
        cluster.sources[series->sites[i].patch].weight += shares[i];
        host_tick_at((size_t)i);
    }
    host_free(shares);
    normalize_cluster(&cluster);
    return cluster;
}

ClusterDensity cluster_widened(ClusterDensity cluster, double least_width)
{
    if (cluster_peak_width(&cluster) < least_width)
    {
        cluster.width = least_width * sqrt(cluster.power);
        normalize_cluster(&cluster);
    }
    return cluster;
}

void cluster_densities(const ClusterDensity *cluster, const PlaceBlock *places, double *densities)
{
    student_sums(cluster->sources, cluster->count, cluster->width, places, densities);
    raise_values(densities, (size_t)places->count, cluster->power, cluster->log_gain);
}
