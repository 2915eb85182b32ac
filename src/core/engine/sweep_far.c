#include "core/engine/sweep_far.h"

#include "core/engine/fill_methods.h"
#include "core/engine/roughness.h"
#include "core/host/parallel.h"

/* A value whose logarithm is less is 0 in a double. */
#define LOG_NOTHING (-750.0)

enum
{
    TOP_STRETCHES = 8, /* enough tasks to share out; more would look at every source too often */
    SURVEYED = 64,
    LEAST_STRIP_LINES = 2500,
    LEAST_STRIP_RATIO = 12 /* of lines, and of sources, to the cells across */
};

/* How a source lies across the strip. */
typedef struct
{
    int group;    /* on the lines before it; the next group is for those after */
    double ahead; /* on lines this far from its own, no run ends beside the source */
} StripSource;

typedef struct
{
    const LineSweep *sweep;
    void (*sweep_one)(const LineSweep *, const StripStretch *);
    StripSource *sources;
    int top_level, group_count;
    double strictness;
    double end; /* the distance beyond which a source adds nothing */
    double to_half[2][NODES][NODES];
} StripJob;

static int cells_across(const Grid *grid)
{
    return grid->rows < grid->columns ? grid->rows : grid->columns;
}

bool is_strip(const LineSweep *sweep)
{
    int least = LEAST_STRIP_RATIO * cells_across(&sweep->surface->grid);

    return sweep->lines >= LEAST_STRIP_LINES && sweep->lines >= least &&
           sweep->field->count >= greater(least / 2.0, 100);
}

static StripSource strip_source(const LineSweep *sweep, Point at)
{
    const Grid *grid = &sweep->surface->grid;
    Point cell = cell_coordinates(grid, at);
    int across = cells_across(grid);
    double place = grid->rows < grid->columns ? cell.y : cell.x;

    return (StripSource){is_diagonal(sweep->family) ? 2 * first_at_or_after(place, 0, across) : 0,
                         greater(place, across - place) + 2};
}

KERNEL void add_to_groups(const StripJob *job, StripStretch *stretch, const int *sources, int count)
{
    const LineSweep *sweep = job->sweep;
    const Field *field = sweep->field;
    double cell = grid_cell_size(&sweep->surface->grid);
    double half = (LANES << stretch->level) / 2.0;
    double middle = stretch->line + half - 0.5;
    _Alignas(64) double values[SURVEYED][NODES];

    for (int i = 0; i < count; i++)
        for (int node = 0; node < NODES; node++)
            values[i][node] =
                fabs(middle + half * node_places[node] - sweep->runs[sources[i]].line) *
                (cell / source_width(field, sources[i]));
    curve_apply(&field->curve, field->logarithms, (double *)values, (size_t)count * NODES);
    for (int i = 0; i < count; i++)
    {
        bool after = middle > sweep->runs[sources[i]].line;
        FarGroup *group = &stretch->groups[job->sources[sources[i]].group + after];

        group->member = sources[i];
        for (int node = 0; node < NODES; node++)
            group->sums[node] += field->sources[sources[i]].weight * values[i][node];
    }
}

/* Moves the sources that are far and smooth into the groups, and lists the others in `left`. */
KERNEL void group_kernel(const StripJob *job, StripStretch *stretch, int *left)
{
    const LineSweep *sweep = job->sweep;
    const Field *field = sweep->field;
    double cell = grid_cell_size(&sweep->surface->grid);
    double half = (LANES << stretch->level) / 2.0;
    double middle = stretch->line + half - 0.5;
    int left_count = 0;

    for (int first = 0; first < stretch->count; first += SURVEYED)
    {
        int count = stretch->count - first < SURVEYED ? stretch->count - first : SURVEYED;
        double gaps[SURVEYED];
        double near[SURVEYED];
        double far[SURVEYED];
        double roughness[SURVEYED];
        int smooth[SURVEYED];
        int smooth_count = 0;

        for (int i = 0; i < count; i++)
        {
            int source = stretch_source(stretch, first + i);
            double step = cell / source_width(field, source);

            gaps[i] = greater(fabs(middle - sweep->runs[source].line) - half, 0);
            near[i] = gaps[i] * step;
            far[i] = near[i] + 2 * half * step;
        }
        curve_roughnesses(&field->curve, field->logarithms, near, far, count, roughness);
        for (int i = 0; i < count; i++)
        {
            int source = stretch_source(stretch, first + i);

            /* Nearer than any cell is, the curve may be out of scale. */
            if (gaps[i] > job->sources[source].ahead && near[i] >= sweep->distances.low &&
                (far[i] - near[i]) / 2 * job->strictness * roughness[i] < 1)
                smooth[smooth_count++] = source;
            else if (field->logarithms || near[i] <= job->end)
                left[left_count++] = source;
        }
        add_to_groups(job, stretch, smooth, smooth_count);
        host_tick();
    }
    stretch->sources = left;
    stretch->count = left_count;
}

VECTOR_FUNCTION(group_far_sources, group_kernel,
                (const StripJob *job, StripStretch *stretch, int *left), (job, stretch, left))

/* `spare` and the groups have room for each level from here down. */
static void sweep_stretch(const StripJob *job, StripStretch *stretch, int *spare)
{
    group_far_sources(job, stretch, spare);
    if (stretch->level == 0)
    {
        job->sweep_one(job->sweep, stretch);
        return;
    }
    for (int half = 0; half < 2; half++)
    {
        StripStretch part = *stretch;

        part.level--;
        part.line += half * (LANES << part.level);
        part.groups += stretch->group_count;
        if (part.line >= job->sweep->lines)
            return;
        for (int group = 0; group < part.group_count; group++)
        {
            const FarGroup *whole = &stretch->groups[group];

            part.groups[group] = (FarGroup){.member = whole->member};
            for (int node = 0; whole->member >= 0 && node < NODES; node++)
                for (int to = 0; to < NODES; to++)
                    part.groups[group].sums[to] += whole->sums[node] * job->to_half[half][node][to];
        }
        sweep_stretch(job, &part, spare + stretch->count);
    }
}

static void sweep_top_stretch(void *context, int task)
{
    const StripJob *job = context;
    int count = job->sweep->field->count;
    int *lists = NEW(int, (size_t)count *(size_t)(job->top_level + 1));
    StripStretch stretch = {.line = task * (LANES << job->top_level),
                            .level = job->top_level,
                            .count = count,
                            .groups = NEW(FarGroup, job->group_count * (job->top_level + 1)),
                            .group_count = job->group_count};

    /* Cells are added to, so the task must not be started again for want of a bundle's memory. */
    host_free(NEW(Lanes, 4 * (cells_across(&job->sweep->surface->grid) + LANES + 1)));
    for (int group = 0; group < job->group_count; group++)
        stretch.groups[group] = (FarGroup){.member = -1};
    sweep_stretch(job, &stretch, lists);
}

/* A distance beyond which the curve is 0 in a double, or INFINITY. */
static double vanishing_distance(const Curve *curve, double farthest)
{
    double end = curve_end(curve);

    while (isinf(curve_end(curve)) && farthest > curve->peak &&
           curve_log_at(curve, farthest) < LOG_NOTHING)
    {
        end = farthest;
        farthest *= 0.8;
    }
    return end;
}

void sweep_strip(LineSweep *sweep, void (*sweep_one)(const LineSweep *, const StripStretch *))
{
    const Field *field = sweep->field;
    const Grid *grid = &sweep->surface->grid;
    StripJob job = {.sweep = sweep,
                    .sweep_one = sweep_one,
                    .sources = NEW(StripSource, field->count),
                    .group_count = is_diagonal(sweep->family) ? 2 * cells_across(grid) + 2 : 2,
                    .strictness = field_strictness(field),
                    .end = vanishing_distance(&field->curve, sweep->distances.high)};

    while ((LANES << job.top_level) * TOP_STRETCHES < sweep->lines)
        job.top_level++;
    for (int i = 0; i < field->count; i++)
    {
        job.sources[i] = strip_source(sweep, field->sources[i].at);
        host_tick_at((size_t)i);
    }
    weigh_halves(job.to_half);
    for (int node = 0; node < NODES; node++)
        for (int lane = 0; lane < LANES; lane++)
            sweep->to_lanes[node][lane] = node_weight(node, (2 * lane + 1.0) / LANES - 1);
    parallel_for((sweep->lines - 1) / (LANES << job.top_level) + 1,
                 1e3 * field->count + (double)grid_cells(grid), sweep_top_stretch, &job);
    host_free(job.sources);
}
