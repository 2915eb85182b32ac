#include "core/models/cluster_density.h"

#include "core/host/host.h"

/* The lattice's step, in peak widths. The trapezoid rule is then within 0.3% on any peak. */
#define LATTICE_STEP 0.8

/* A square is passed over if it cannot hold this share of the volume. */
#define FAINT_SQUARE 1e-3

/* In widths. Even at a power of 1, under 0.03% of a kernel lies farther out. */
#define KERNEL_REACH 64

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
    double log_faint; /* the logarithm of a volume that does not matter */
} Quadrature;

static double block_volume(const Quadrature *quadrature, Point middle)
{
    const ClusterDensity *cluster = quadrature->cluster;
    PlaceBlock block = {.count = BLOCK_PLACES};
    double values[BLOCK_PLACES];
    double total = 0;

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

static bool square_is_faint(const Quadrature *quadrature, Point middle, double half_side)
{
    const ClusterDensity *cluster = quadrature->cluster;
    double narrowness = 1 / (cluster->width * cluster->width);
    double most = 0;

    for (int i = 0; i < cluster->count; i++)
    {
        double across = greater(fabs(cluster->sources[i].at.x - middle.x) - half_side, 0);
        double up = greater(fabs(cluster->sources[i].at.y - middle.y) - half_side, 0);
        double base = 1 + (across * across + up * up) * narrowness;

        most += cluster->sources[i].weight / (base * base);
    }
    return cluster->power * (log(most) - quadrature->log_reference) + 2 * log(2 * half_side) <
           quadrature->log_faint;
}

/* A square at level 0 is one block of the lattice, and each level doubles its side. */
static double square_volume(const Quadrature *quadrature, Point middle, int level)
{
    double half_side = ldexp(BLOCK_SIDE * quadrature->step, level - 1);
    double total = 0;

    if (square_is_faint(quadrature, middle, half_side))
        return 0;
    if (level == 0)
        return block_volume(quadrature, middle);
    host_tick();
    for (int across = -1; across <= 1; across += 2)
        for (int up = -1; up <= 1; up += 2)
            total += square_volume(
                quadrature,
                (Point){middle.x + across * half_side / 2, middle.y + up * half_side / 2},
                level - 1);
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

static void normalize_cluster(ClusterDensity *cluster)
{
    double peak_width = cluster_peak_width(cluster);
    double least_volume =
        M_PI * peak_width * peak_width / 2; /* of a peak as high as the reference */
    Quadrature quadrature = {cluster, LATTICE_STEP * peak_width, log(reference_sum(cluster)),
                             log(FAINT_SQUARE * least_volume)};
    double reach = 0;

    for (int i = 0; i < cluster->count; i++)
        reach =
            greater(reach, greater(fabs(cluster->sources[i].at.x), fabs(cluster->sources[i].at.y)));

    double blocks = 2 * (reach + KERNEL_REACH * cluster->width) / (BLOCK_SIDE * quadrature.step);
    double volume =
        square_volume(&quadrature, (Point){0, 0}, (int)lesser(ceil(log2(blocks)), MOST_LEVELS));

    cluster->log_gain =
        -cluster->power * quadrature.log_reference - log(greater(volume, least_volume));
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
