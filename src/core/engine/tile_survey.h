/*
 * Private to the tiles: what each source is to a tile. How near and far it can be, how much of the
 * tile's sums it can hold, and whether it is smooth enough there to be interpolated.
 */
#ifndef GEOPROF_TILE_SURVEY_H
#define GEOPROF_TILE_SURVEY_H

#include "core/engine/kink_runs.h"
#include "core/engine/tile_distances.h"
#include "core/host/host.h"

/* Sources that together hold less than 3e-7 of a sum are left out. */
#define LOG_NEGLIGIBLE (-15.0)

enum
{
    SURVEYED = 64, /* sources whose distances from a tile are worked out together */
    SAMPLED = 32   /* sources that bound the sums of a table */
};

typedef struct
{
    const Field *field;
    Surface *surface;
    Tiling tiling;
    QuickCurve quick;
    KinkWeights *kink_weights; /* NULL unless kinks are summed along rows */
    bool earth;
    double strictness;
    double *log_weights; /* only for a curve that falls so fast that far sources do not count */
    double end;          /* the distance beyond which a source adds nothing */
} TileJob;

typedef struct
{
    _Alignas(64) double sums[NODES * NODES];
    int level, column, row;
    const int *sources; /* those not yet in `sums` */
    int count;
    double least_sum;  /* no cell's sum is less */
    double *kink_room; /* for KinkRuns' notes, and then for the cells of a tile of KINK_SIDE */
    double *kink_sums; /* NULL, or what kinked sources add to the tile's cells, in that room */
} Tile;

/* Some of a tile's sources. Distances bound those to any place in the tile, over the width. */
typedef struct
{
    const int *sources;
    int count;
    double even_part; /* the tile's least sum, over the count of all its sources */
    double near[SURVEYED], far[SURVEYED];
    double widths[SURVEYED];
    double log_shares[SURVEYED]; /* the most that as many such sources as the tile has could hold */
} TileSurvey;

KERNEL void survey_distances(const TileJob *job, const Tile *tile, int first,
                             TileSurvey *restrict survey)
{
    const Frame *frame = &job->surface->grid.frame;
    const TileAxis *row = &job->tiling.rows.tiles[tile->level][tile->row];
    TilePlace middle = {job->tiling.columns.tiles[tile->level][tile->column].middle, row->middle};
    double radius = row->half_side * (M_SQRT2 + fabs(frame->skew));
    int count = tile->count - first < SURVEYED ? tile->count - first : SURVEYED;

    survey->sources = tile->sources + first;
    survey->count = count;
    survey->even_part = tile->least_sum / tile->count;
    squares_to_place(frame, job->tiling.sources, survey->sources, count, middle, survey->far);
    for (int i = 0; i < count; i++)
    {
        double distance = sqrt(survey->far[i]);

        survey->near[i] = greater(distance - radius, 0);
        survey->far[i] = lesser(distance + radius, 1e150);
        survey->widths[i] = 1;
        survey->log_shares[i] = 0;
    }
    for (int i = 0; job->field->widths && i < count; i++)
    {
        survey->widths[i] = job->field->widths[survey->sources[i]];
        survey->near[i] /= survey->widths[i];
        survey->far[i] /= survey->widths[i];
    }
    if (first % (8 * SURVEYED) == 7 * SURVEYED)
        host_tick();
}

KERNEL double least_of_nodes(const Tile *tile)
{
    double least[NODES];

    memcpy(least, tile->sums, sizeof least);
    for (int row = 1; row < NODES; row++)
#pragma GCC unroll 1
        for (int i = 0; i < NODES; i++)
            least[i] = lesser(least[i], tile->sums[row * NODES + i]);
    for (int i = 1; i < NODES; i++)
        least[0] = lesser(least[0], least[i]);
    return least[0];
}

/* Any of the terms bound the sum. */
KERNEL double least_of_table(const TileJob *job, const Tile *tile)
{
    int sources[SAMPLED];
    Tile sample = {
        .level = tile->level, .column = tile->column, .row = tile->row, .sources = sources};
    double least = 0;
    TileSurvey survey;

    for (int i = 0; i < tile->count; i += tile->count / SAMPLED + 1)
        sources[sample.count++] = tile->sources[i];
    survey_distances(job, &sample, 0, &survey);
    for (int i = 0; i < sample.count; i++)
    {
        QuickTerm term = {
            .reach = {survey.near[i] * job->quick.per_unit, survey.far[i] * job->quick.per_unit}};

        if (term.reach.high < 1)
            least += job->field->sources[sources[i]].weight * survey_table(&job->quick, 1, &term);
    }
    return least * job->quick.gain;
}

/* A curve with one peak is least at an end of a range. A smooth sum dips little between nodes. */
KERNEL void raise_least_sum(const TileJob *job, Tile *tile)
{
    double least = least_of_nodes(tile) / 2;
    TileSurvey survey;

    if (job->quick.spans && job->quick.unit > 0 && tile->level > 0)
        least += least_of_table(job, tile);
    for (int first = 0; job->log_weights && first < tile->count; first += SURVEYED)
    {
        survey_distances(job, tile, first, &survey);
        curve_apply(&job->field->curve, true, survey.near, (size_t)survey.count);
        curve_apply(&job->field->curve, true, survey.far, (size_t)survey.count);
        for (int i = 0; i < survey.count; i++)
            survey.far[i] = vector_exp(lesser(lesser(survey.near[i], survey.far[i]), 700));
        for (int i = 0; i < survey.count; i++)
            least += job->field->sources[survey.sources[i]].weight * survey.far[i];
    }
    tile->least_sum = greater(tile->least_sum, least);
}

KERNEL void survey_shares(const TileJob *job, const Tile *tile, TileSurvey *survey)
{
    const Curve *curve = &job->field->curve;
    double log_part = vector_log(tile->least_sum, false) - vector_log(tile->count, false);

    for (int i = 0; i < survey->count; i++)
        survey->log_shares[i] = clamped(curve->peak, survey->near[i], survey->far[i]);
    curve_apply(curve, true, survey->log_shares, (size_t)survey->count);
    for (int i = 0; i < survey->count; i++)
        survey->log_shares[i] += job->log_weights[survey->sources[i]] - log_part;
}

/* Under 1 for each source that can be interpolated across the tile. */
KERNEL void survey_coarseness(const TileJob *job, const Tile *tile, const TileSurvey *survey,
                              double *restrict coarseness)
{
    const Field *field = job->field;
    double half_side = job->tiling.rows.tiles[tile->level][tile->row].half_side;
    double factor = half_side * job->strictness;
    /* Distance is a cone at the source's antipode too. */
    double farthest = job->earth ? M_PI * job->surface->grid.frame.radius - 4 * half_side : 1e300;

    curve_roughnesses(&field->curve, field->logarithms, survey->near, survey->far, survey->count,
                      coarseness);
    for (int i = 0; field->widths && i < survey->count; i++)
        coarseness[i] /= survey->widths[i];
    for (int i = 0; i < survey->count; i++)
        coarseness[i] = survey->far[i] * survey->widths[i] > farthest ? (double)INFINITY
                                                                      : coarseness[i] * factor;
    /* The error grows with the eighth power of the coarseness. */
    for (int i = 0; job->log_weights && i < survey->count; i++)
        coarseness[i] *= vector_exp(clamped(survey->log_shares[i], LOG_NEGLIGIBLE, 0) / NODES);
}

KERNEL bool survey_quick_term(const TileJob *job, const TileSurvey *survey, int i, QuickTerm *term)
{
    return !(job->earth && survey->far[i] * survey->widths[i] > SHORT_ARC_METRES) &&
           quick_term(&job->quick, (Range){survey->near[i], survey->far[i]},
                      job->field->sources[survey->sources[i]].weight, survey->log_shares[i],
                      survey->even_part, term);
}

#endif
