#include "core/readers/masks.h"

#include <float.h>

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/readers/places.h"
#include "core/readers/ranking.h"

static bool has_data(const Surface *surface)
{
    Range range = surface_range(surface);

    return range.low <= range.high;
}

static void keep_cover(Surface *surface, const Shape *shape, bool outside)
{
    uint8_t *marks = grid_cover(&surface->grid, shape);

    for (size_t first = 0; outside && first < grid_cells(&surface->grid); first += STRETCH_CELLS)
        for (size_t cell = first, end = first + stretch_from(surface, first).count; cell < end;
             cell++)
            marks[cell] ^= 1;
    surface_keep(surface, marks);
    host_free(marks);
}

void surface_mask(Surface *surface, const Shape *keep, const Shape *exclude)
{
    if (keep)
        keep_cover(surface, keep, false);
    if (exclude)
        keep_cover(surface, exclude, true);
    if (!has_data(surface))
        host_fail(FAULT_DATA,
                  "A cell stays if its centre is in keep and not in exclude. Check that the "
                  "polygons lie over the surface, and that the two are not swapped.",
                  "the mask leaves no cell of the surface");
}

/* Gives a wide surface the narrow type, if that holds all its scores at full precision. */
static void narrow_if_possible(Surface *surface)
{
    CellWeights plain = {NULL, 1};
    Range range = surface_range(surface);

    if (range.low >= -(double)FLT_MAX && range.high <= (double)FLT_MAX &&
        band_weight(surface, &plain, (Band){DBL_TRUE_MIN, (double)FLT_MIN}) == 0 &&
        band_weight(surface, &plain, (Band){-(double)FLT_MIN, 0}) == 0)
        surface_convert(surface, false);
}

static void require_not_negative(double lowest, const char *purpose)
{
    if (lowest < 0)
        host_fail(FAULT_DATA, "Use geoprof_rescale(surface, 'minmax') first.",
                  "%s needs scores that are not negative, but surface has %g", purpose, lowest);
}

/* A product too small to hold stays above 0, so that it is not taken for a place ruled out. */
static double product(double one, double other)
{
    double result = one * other;

    return result == 0 && one > 0 && other > 0 ? DBL_TRUE_MIN : result;
}

void surface_weight(Surface *surface, Surface *factors)
{
    bool wide = surface->wide != NULL;

    require_not_negative(surface_range(surface).low, "weighting");
    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        double score = surface_at(surface, cell);

        factors->wide[cell] =
            score == 0 && factors->wide[cell] > 0 ? 0 : product(score, factors->wide[cell]);
        host_tick_at(cell);
    }
    surface_free(surface);
    *surface = *factors;
    *factors = (Surface){0};

    double best = surface_range(surface).high;

    if (!(best > 0))
        host_fail(FAULT_DATA,
                  "Check that the prior lies over the surface, and is above 0 somewhere on it.",
                  "the prior leaves no cell of the surface with a score above 0");
    if (best > DBL_MAX || best < DBL_MIN)
        host_fail(FAULT_RANGE, "Only the ratios of a prior matter: bring its values nearer to 1.",
                  "the weighted scores are too %s for a float8 to hold",
                  best > 1 ? "large" : "small");
    if (!wide)
        narrow_if_possible(surface);
}

void surface_weight_by_density(Surface *surface, Surface *density)
{
    double last_counted = INFINITY;
    double best_empty = 0;

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        double score = surface_at(surface, cell);

        if (score > 0 && density->wide[cell] > 0)
            last_counted = lesser(last_counted, product(score, density->wide[cell]));
        else if (score > 0)
            best_empty = greater(best_empty, score);
        host_tick_at(cell);
    }
    if (isinf(last_counted) && surface_range(density).high <= DBL_MAX)
        host_fail(FAULT_DATA, "Check the places' SRID and weights, and that they cover the map.",
                  "no place with a count above 0 lies on a scored part of the surface");

    /* A power of two keeps every order among the empty cells. */
    double least = exp2(clamped(floor(log2(last_counted) - log2(best_empty)) - 30, -1000, 0));

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        density->wide[cell] = density->wide[cell] > 0 ? density->wide[cell] : least;
        host_tick_at(cell);
    }
    surface_weight(surface, density);
}

PlaceFactors place_factors_new(const Grid *grid)
{
    return (PlaceFactors){.factors = surface_new(grid, true),
                          .marks = NEW_ZEROED(int, grid_cells(grid))};
}

static void multiply_run(void *context, Run run)
{
    PlaceFactors *gathered = context;
    Stretch stretch = run_stretch(&gathered->factors, run);
    double *factors = gathered->factors.wide;

    for (size_t cell = stretch.first; cell < stretch.first + stretch.count; cell++)
    {
        if (gathered->marks[cell] == 0 || gathered->factor == 0)
            factors[cell] = gathered->factor;
        else if (gathered->marks[cell] != gathered->places)
            factors[cell] = product(factors[cell], gathered->factor);
        gathered->marks[cell] = gathered->places;
    }
}

void place_factors_add(PlaceFactors *gathered, const Shape *place, double factor)
{
    gathered->places++;
    gathered->factor = factor;
    gathered->total += factor;
    place_visit(&gathered->factors.grid, place, false, multiply_run, gathered);
}

void place_factors_refuse_shares(const PlaceFactors *gathered)
{
    size_t cells = grid_cells(&gathered->factors.grid);
    size_t gaps = 0;

    if (gathered->places < 3 || gathered->total == 0 || gathered->total > 1.01)
        return;
    for (size_t cell = 0; cell < cells; cell++)
    {
        gaps += gathered->marks[cell] == 0;
        host_tick_at(cell);
    }
    if (gaps > 0 && (gathered->total > 0.99 || gaps < cells / 2))
        host_fail(FAULT_ARGUMENT,
                  "For counts or shares, use geoprof_weight(surface, array_agg(geoprof_place(geom, "
                  "weight => share))). If they are factors, give otherwise.",
                  "factors look like shares of a total, so the ground between the places would be "
                  "searched first");
}

Surface place_factors_finish(PlaceFactors *gathered, double otherwise)
{
    for (size_t cell = 0; cell < grid_cells(&gathered->factors.grid); cell++)
    {
        if (gathered->marks[cell] == 0)
            gathered->factors.wide[cell] = otherwise;
        host_tick_at(cell);
    }
    host_free(gathered->marks);
    return gathered->factors;
}

static void rescale_to_minmax(Surface *surface, Range range)
{
    double scale = isfinite(range.high - range.low) ? 1 : 0.5;
    double span = range.high * scale - range.low * scale;

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
    {
        double rise = surface->wide[cell] * scale - range.low * scale;

        surface->wide[cell] = span > 0 ? rise / span : rise + 1;
        host_tick_at(cell);
    }
}

/* The two scales that depend on the cells' areas. Scores are relative, for shares. */
static void rescale_by_area(Surface *surface, Rescale scale)
{
    Ranking ranking = ranking_new(surface);
    Runs runs = band_runs(surface, band_from(-(double)INFINITY));
    double *hit_scores = scale == RESCALE_HIT_SCORE ? ranking_hit_scores(&ranking, &runs) : NULL;
    double mass = hit_scores ? 1 : runs_mass(surface, &ranking.weights, &runs, 1);
    size_t position = 0;

    for (size_t i = 0; i < runs.count; i++)
    {
        Stretch stretch = run_stretch(surface, runs.items[i]);
        double share = row_weight(&ranking.weights, runs.items[i].row) / mass;

        for (size_t cell = stretch.first; cell < stretch.first + stretch.count; cell++, position++)
        {
            surface->wide[cell] =
                hit_scores ? hit_scores[position] : product(surface->wide[cell], share);
            host_tick_at(position);
        }
    }
    host_free(hit_scores);
    host_free(runs.items);
    ranking_free(&ranking);
}

void surface_rescale(Surface *surface, Rescale scale)
{
    Range range = surface_range(surface);
    bool wide = surface->wide != NULL;

    if (range.low > range.high)
        return;
    surface_convert(surface, true);
    if (scale == RESCALE_RELATIVE || scale == RESCALE_SHARE)
    {
        require_not_negative(range.low, "this scale");
        if (range.high == 0)
            host_fail(FAULT_DATA, "Use the scale minmax or hit_score.",
                      "this scale needs a score above 0, but every cell of surface is 0");
        surface_divide(surface, range.high);
    }
    if (scale == RESCALE_MINMAX)
        rescale_to_minmax(surface, range);
    if (scale == RESCALE_SHARE || scale == RESCALE_HIT_SCORE)
        rescale_by_area(surface, scale);
    else if (!wide)
        narrow_if_possible(surface);
}
