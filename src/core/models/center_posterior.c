#include "core/models/center_posterior.h"

#include "core/host/host.h"

/* Rungs with less than this share of the heaviest one's mass are left out. */
#define LOG_FAINT_RUNG (-14.0)

/* The lattice's lines stand at sinh(u) widths from the mode, for u within this of 0. */
#define LATTICE_REACH 3.3

enum
{
    MODE_STEPS = 3,
    LATTICE_SIDE = 20 /* points a side with which a rung's mass is found */
};

double center_worth(const StandardizedSeries *series, const CenterModel *model)
{
    return lesser(series->count, model->events);
}

/* Reweighted means climb Student's likelihood; the last rung's mode is a close start. */
static Point climb(const StandardizedSeries *series, double scale, Point mode)
{
    for (int step = 0; step < MODE_STEPS; step++)
    {
        Point sum = {0, 0};
        double total = 0;

        for (int i = 0; i < series->patch_count; i++)
        {
            Point at = series->patches[i].at;
            double pull = series->patches[i].weight / (1 + squared_gap(at, mode) / (scale * scale));

            sum = (Point){sum.x + pull * at.x, sum.y + pull * at.y};
            total += pull;
            host_tick_at((size_t)i);
        }
        mode = (Point){sum.x / total, sum.y / total};
    }
    return mode;
}

/* Sum of w_i * log curve, at mode + (offsets[column], offsets[row]). */
static void mean_logs(const StandardizedSeries *series, const Curve *curve, Point mode,
                      const double *offsets, int side, double *sums)
{
    double values[LATTICE_SIDE * LATTICE_SIDE];
    int count = side * side;

    for (int point = 0; point < count; point++)
        sums[point] = 0;
    for (int i = 0; i < series->patch_count; i++)
    {
        Point gap = {mode.x - series->patches[i].at.x, mode.y - series->patches[i].at.y};

        for (int row = 0; row < side; row++)
            for (int column = 0; column < side; column++)
                values[row * side + column] =
                    (gap.x + offsets[column]) * (gap.x + offsets[column]) +
                    (gap.y + offsets[row]) * (gap.y + offsets[row]);
        curve_apply_squared(curve, true, 0, values, (size_t)count);
        for (int point = 0; point < count; point++)
            sums[point] += series->patches[i].weight * values[point];
        if (i % 256 == 255)
            host_tick();
    }
}

/* The logarithm of the integral over the plane of a rung with no gain, by the trapezoid rule. */
static double log_volume(const StandardizedSeries *series, const Rung *rung, double worth)
{
    const int side = LATTICE_SIDE;
    double width = 1.5 * rung->curve.scale / sqrt(rung->curve.f * worth);
    double step = 2 * LATTICE_REACH / side;
    double offsets[LATTICE_SIDE] = {0};
    double lengths[LATTICE_SIDE];
    double logs[LATTICE_SIDE * LATTICE_SIDE];
    double most = -INFINITY;
    double total = 0;

    for (int i = 0; i < side; i++)
    {
        double stretch = exp((i + 0.5) * step - LATTICE_REACH);

        offsets[i] = width * (stretch - 1 / stretch) / 2;
        lengths[i] = step * (stretch + 1 / stretch) / 2;
    }
    mean_logs(series, &rung->curve, rung->mode, offsets, side, logs);
    for (int point = 0; point < side * side; point++)
        most = greater(most, logs[point]);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            total +=
                lengths[row] * lengths[column] * exp(worth * (logs[row * side + column] - most));
    return worth * most + log(total) + 2 * log(width);
}

/* Until this, a rung's `mass` holds its logarithm. */
static void normalize(Ladder *ladder, double heaviest)
{
    double total = 0;
    int kept = 0;

    for (int i = 0; i < ladder->count; i++)
        if (ladder->rungs[i].mass > heaviest + LOG_FAINT_RUNG)
        {
            total += exp(ladder->rungs[i].mass - heaviest);
            ladder->rungs[kept++] = ladder->rungs[i];
        }
    ladder->count = kept;
    for (int i = 0; i < kept; i++)
    {
        ladder->rungs[i].mass = exp(ladder->rungs[i].mass - heaviest) / total;
        ladder->rungs[i].log_gain -= heaviest + log(total);
    }
}

void ladder_build(Ladder *ladder, const StandardizedSeries *series, const CenterModel *model)
{
    double worth = center_worth(series, model);
    /* 1.5 standard deviations of log s given z, at which the sum is within 0.1% of the integral. */
    double step = lesser(0.75 / sqrt(worth * model->tails / (model->tails + 4) + 1), 0.5);
    double heaviest = -INFINITY;
    double log_scale = log(model->least_scale / 4);
    Point mode = {0, 0};

    ladder->worth = worth;
    for (ladder->count = 0; ladder->count < MAX_RUNGS;)
    {
        Rung *rung = &ladder->rungs[ladder->count++];
        double scale = exp(log_scale);
        double fade = model->least_scale / scale;

        rung->curve = (Curve){
            .kind = CURVE_STUDENT, .scale = scale * sqrt(model->tails), .f = model->tails / 2 + 1};
        rung->mode = mode = climb(series, rung->curve.scale, mode);
        rung->log_gain = -2 * worth * log_scale - fade * fade;
        rung->mass = rung->log_gain + log_volume(series, rung, worth);
        if (rung->mass < heaviest + LOG_FAINT_RUNG)
            break;
        heaviest = greater(heaviest, rung->mass);
        log_scale += step;
    }
    normalize(ladder, heaviest);
}

double ladder_density(const Ladder *ladder, const StandardizedSeries *series, Point place)
{
    const double no_offset = 0;
    double density = 0;

    for (int i = 0; i < ladder->count; i++)
    {
        double mean_log = 0;

        mean_logs(series, &ladder->rungs[i].curve, place, &no_offset, 1, &mean_log);
        density += exp(ladder->rungs[i].log_gain + ladder->worth * mean_log);
    }
    return density;
}
