#include "core/readers/zones.h"

#include <stdio.h>

#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"

/* Each zone takes a pass over the surface. */
#define MAX_ZONE_CELLS 1e9

static const double minmax_levels[] = {0.95, 0.90, 0.85};

Levels default_levels(Rule rule)
{
    static const double area_levels[] = {0.01, 0.05, 0.10, 0.25};
    static const double mass_levels[] = {0.50, 0.75, 0.90};
    static const double size_levels[] = {0.25e6, 0.5e6, 1e6, 2e6};

    if (rule == RULE_AREA || rule == RULE_SIZE)
        return (Levels){rule, 4, rule == RULE_AREA ? area_levels : size_levels};
    return (Levels){rule, 3, rule == RULE_MASS ? mass_levels : minmax_levels};
}

Levels checked_levels(Rule rule, double *values, int count)
{
    if (count > MAX_ZONES)
        host_fail(FAULT_LIMIT, "For a smooth picture, draw the raster itself.",
                  "%d levels are past the limit of %d", count, MAX_ZONES);

    Keyed *order = NEW(Keyed, count);
    double sense = rule == RULE_MINMAX ? -1 : 1;
    int kept = 0;

    for (int i = 0; i < count; i++)
    {
        if (rule == RULE_SIZE && !(values[i] >= 0 && isfinite(values[i])))
            host_fail(FAULT_ARGUMENT, "Write 500000 for half a square kilometre.",
                      "element %d of levels must be a number of square metres, 0 or more", i + 1);
        if (!(values[i] >= 0 && values[i] <= highest_level(rule)))
            host_fail(FAULT_ARGUMENT,
                      "Levels are shares: write 0.05 for 5%. For square metres, use the size rule.",
                      "element %d of levels must be a number from 0 to 1", i + 1);
        order[i] = (Keyed){sense * values[i], 0};
    }
    sort_keyed(order, (size_t)count);
    for (int i = 0; i < count; i++)
        if (i == 0 || order[i].key != order[i - 1].key)
            values[kept++] = fabs(order[i].key);
    host_free(order);
    return (Levels){rule, kept, values};
}

void zone_name(Rule rule, double level, char name[ZONE_NAME_BYTES])
{
    static const char *const colors[] = {"red", "yellow", "green"};

    if (rule == RULE_AREA)
        (void)snprintf(name, ZONE_NAME_BYTES, "best %.12g%%", 100 * level);
    else if (rule == RULE_SIZE)
        (void)snprintf(name, ZONE_NAME_BYTES, level >= 1e4 ? "best %.12g km²" : "best %.12g m²",
                       level >= 1e4 ? level / 1e6 : level);
    else if (rule == RULE_MASS)
        (void)snprintf(name, ZONE_NAME_BYTES, "%.12g%% of score", 100 * level);
    else
        (void)snprintf(name, ZONE_NAME_BYTES, "above %.12g", level);
    for (int i = 0; rule == RULE_MINMAX && i < 3; i++)
        if (level == minmax_levels[i])
            (void)snprintf(name, ZONE_NAME_BYTES, "%s", colors[i]);
}

Zone zone_of_runs(const Grid *grid, const CellWeights *weights, const Runs *runs)
{
    Zone zone = {.barycenter = {NAN, NAN}};
    Point sum = {0, 0}; /* in cells; halves of whole numbers, so it is exact */

    for (size_t i = 0; i < runs->count; i++)
    {
        Run run = runs->items[i];
        double cells = run.end - run.first;

        zone.cells += (size_t)cells;
        zone.weight += cells * row_weight(weights, run.row);
        sum.x += cells * (run.first + run.end) / 2;
        sum.y += cells * (run.row + 0.5);
        host_tick_at(i);
    }
    zone.area = zone.weight * weights->unit_area;
    if (zone.cells > 0)
        zone.barycenter = (Point){grid->left + sum.x / (double)zone.cells * grid->cell_width,
                                  grid->top - sum.y / (double)zone.cells * grid->cell_height};
    return zone;
}

Zone zone_measure(const Surface *surface, Band band)
{
    CellWeights weights = cell_weights(&surface->grid);
    Runs runs = band_runs(surface, band);
    Zone zone = zone_of_runs(&surface->grid, &weights, &runs);

    host_free(runs.items);
    host_free(weights.rows);
    return zone;
}

double zone_overlap(const Surface *one, Band one_band, const Surface *other, Band other_band)
{
    CellWeights weights = cell_weights(&one->grid);
    Runs runs = band_runs(one, one_band);
    double either =
        zone_of_runs(&one->grid, &weights, &runs).weight + band_weight(other, &weights, other_band);
    double both = 0;

    for (size_t i = 0; i < runs.count; i++)
    {
        Range range = {other_band.threshold, other_band.ceiling};

        both += row_weight(&weights, runs.items[i].row) *
                (double)scan_count(run_stretch(other, runs.items[i]), range);
        if (i % 64 == 0)
            host_tick();
    }
    host_free(runs.items);
    host_free(weights.rows);
    return either == 0 ? 1 : both / (either - both);
}

bool zoning_new(const Surface *surface, const Levels *levels, bool nested, Zoning *zoning)
{
    if ((double)grid_cells(&surface->grid) * levels->count > MAX_ZONE_CELLS)
        host_fail(FAULT_LIMIT, "Use fewer levels or a coarser surface.",
                  "%d levels times %zu cells is past the limit of a billion", levels->count,
                  grid_cells(&surface->grid));
    *zoning = (Zoning){.surface = surface,
                       .levels = *levels,
                       .nested = nested,
                       .thresholds = NEW(double, levels->count)};
    if (!zone_thresholds(surface, levels, zoning->thresholds))
    {
        zoning_free(zoning);
        return false;
    }
    zoning->weights = cell_weights(&surface->grid);

    Range range = surface_range(surface);
    Runs all = band_runs(surface, band_from(range.low));

    zoning->weight = zone_of_runs(&surface->grid, &zoning->weights, &all).weight;
    zoning->factor = mass_factor(range.high);
    zoning->mass = range.low < 0 || range.high == 0
                       ? (double)NAN
                       : runs_mass(surface, &zoning->weights, &all, zoning->factor);
    host_free(all.items);
    return true;
}

ZoneRow zoning_row(const Zoning *zoning, int index)
{
    const Surface *surface = zoning->surface;
    ZoneRow row = {.runs =
                       band_runs(surface, zone_band(zoning->thresholds, index, zoning->nested))};
    double share = runs_mass(surface, &zoning->weights, &row.runs, zoning->factor) / zoning->mass;

    zone_name(zoning->levels.rule, zoning->levels.values[index], row.name);
    row.zone = zone_of_runs(&surface->grid, &zoning->weights, &row.runs);
    row.area_share = row.zone.weight / zoning->weight;
    row.score_share = share > 1 ? 1 : share;
    return row;
}

void zoning_free(Zoning *zoning)
{
    host_free(zoning->weights.rows);
    host_free(zoning->thresholds);
    *zoning = (Zoning){0};
}
