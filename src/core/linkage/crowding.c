#include "core/linkage/crowding.h"

#include <string.h>

#include "core/host/parallel.h"

enum
{
    INCIDENTS_A_TASK = 4096,
    REMEMBERED = 16,
    ONE_BITS = 0x3F800000, /* of the float 1 */
    STEP_BITS = (1 << 23) / STEPS_AN_OCTAVE
};

/* The mean falloff to the unseen incidents: by default that of 4.5 km, and of two months. */
static const double unseen_falloff[SEPARATIONS] = {0.01, 0.04};

/* The sum over the ground is good to about a fifth. One over a line is cheap, so it is finer. */
static const double openings[SEPARATIONS] = {1.2, 0.4};

typedef struct
{
    Pool *pool;
    CrowdingGauge gauge;
} CrowdingJob;

KdTree pool_timeline(const Pool *pool)
{
    KdPoint *points = NEW(KdPoint, pool->count);
    int count = 0;

    for (int i = 0; i < pool->count; i++)
    {
        if (window_is_known(pool->incidents[i].window))
            points[count++] = incident_point(pool, APART_IN_TIME, i);
        host_tick_at((size_t)i);
    }
    return kd_tree(points, count, METRIC_EUCLIDEAN);
}

CrowdingGauge crowding_gauge(const KdTree *tree, Separation separation, const Falloff *falloff)
{
    CrowdingGauge gauge = {
        tree, separation, 1 / falloff->scale, falloff->scale / falloff->exponent, {0}};

    for (int step = 0; step < OCTAVES * STEPS_AN_OCTAVE; step++)
    {
        double middle =
            ldexp(1 + (step % STEPS_AN_OCTAVE + 0.5) / STEPS_AN_OCTAVE, step / STEPS_AN_OCTAVE);

        gauge.values[step] = (float)falloff_at(falloff, (middle - 1) * falloff->scale);
    }
    return gauge;
}

double gauge_at(const CrowdingGauge *gauge, double separation)
{
    float scales = (float)lesser(1 + separation * gauge->inverse_scale, (1 << OCTAVES) - 1);
    uint32_t bits = 0;

    memcpy(&bits, &scales, sizeof bits);
    return (double)gauge->values[(bits - ONE_BITS) / STEP_BITS];
}

static double gauge_kernel(const void *gauge, double separation)
{
    return gauge_at(gauge, separation);
}

double crowding_at(const CrowdingGauge *gauge, KdPoint at)
{
    SmoothKernel kernel = {gauge_kernel, gauge, gauge->softening, openings[gauge->separation]};
    double others = greater(kd_sum(gauge->tree, at, &kernel) - (double)gauge->values[0], 0);

    return log((others + UNSEEN_INCIDENTS * unseen_falloff[gauge->separation]) /
               (gauge->tree->count - 1 + UNSEEN_INCIDENTS));
}

/* An incident takes the crowding of one just measured, if the falloff hardly tells them apart. */
static void crowd_incidents(void *context, int task)
{
    const CrowdingJob *job = context;
    const KdTree *tree = job->gauge.tree;
    const KdPoint *measured[REMEMBERED];
    float crowdings[REMEMBERED];
    int count = 0;

    for (int i = task * INCIDENTS_A_TASK; i < tree->count && i < (task + 1) * INCIDENTS_A_TASK; i++)
    {
        const KdPoint *point = &tree->points[i];
        int slot = 0;
        int slots = count < REMEMBERED ? count : REMEMBERED;

        while (slot < slots && kd_distance(point, measured[slot]) > job->gauge.softening / 4)
            slot++;
        if (slot == slots)
        {
            slot = count++ % REMEMBERED;
            measured[slot] = point;
            crowdings[slot] = (float)crowding_at(&job->gauge, *point);
            host_tick();
        }
        job->pool->incidents[point->item].crowding[job->gauge.separation] = crowdings[slot];
    }
}

void measure_crowding(Pool *pool, const LinkModel *model)
{
    KdTree timeline = pool_timeline(pool);

    for (Separation separation = 0; separation < SEPARATIONS; separation++)
    {
        const KdTree *tree = separation == APART_IN_SPACE ? &pool->ground : &timeline;
        CrowdingJob job = {pool, crowding_gauge(tree, separation, &model->falloffs[separation])};

        parallel_for((tree->count + INCIDENTS_A_TASK - 1) / INCIDENTS_A_TASK, 1000.0 * tree->count,
                     crowd_incidents, &job);
    }
    kd_free(&timeline);
}
