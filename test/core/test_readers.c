/*
 * The readers against plain counts, with each instruction set, on grids larger than one scan.
 */
#include "harness.h"

#include "core/engine/instructions.h"
#include "core/host/parallel.h"
#include "core/readers/masks.h"
#include "core/readers/outline.h"
#include "core/readers/peaks.h"
#include "core/readers/places.h"
#include "core/readers/prior.h"
#include "core/readers/ranked_places.h"
#include "core/readers/zones.h"

/* Cells of side 1 with gaps and, for odd seeds, ties. */
static Surface noise(int columns, int rows, int seed)
{
    Crs crs = crs_plain();
    Grid grid = {frame_nominal(&crs, (Point){0, 0}), 0, rows, 1, 1, columns, rows};
    Surface surface = surface_new(&grid, seed % 4 >= 2);
    Random random = random_stream(seed, 0);

    for (size_t cell = 0; cell < grid_cells(&grid); cell++)
    {
        double score = seed % 2 ? random_below(&random, 50) : exp(9 * random_normal(&random));

        surface_set(&surface, cell, random_below(&random, 10) ? score : (double)NAN);
    }
    return surface;
}

static double plain_amount(const Surface *surface, double threshold, Rule rule)
{
    double amount = 0;

    for (size_t cell = 0; cell < grid_cells(&surface->grid); cell++)
        if (surface_at(surface, cell) >= threshold)
            amount += rule == RULE_MASS ? surface_at(surface, cell) : 1;
    return amount;
}

static void check_thresholds(const Surface *surface, Rule rule)
{
    const double values[] = {1e-9, 0.01, 0.0101, 0.37, 0.999};
    double total = plain_amount(surface, 0, rule);
    double thresholds[5];

    CHECK(zone_thresholds(surface, &(Levels){rule, 5, values}, thresholds));
    for (int i = 0; i < 5; i++)
    {
        CHECK(plain_amount(surface, thresholds[i], rule) / total >= values[i]);
        CHECK(plain_amount(surface, nextafter(thresholds[i], INFINITY), rule) / total < values[i]);
    }
}

TEST(zones_are_the_fewest_cells_that_reach_their_level)
{
    for (int seed = 0; seed < 12; seed++)
    {
        Surface surface = noise(211, 173, seed);

        instructions_cap((Instructions)(seed / 4));
        check_thresholds(&surface, RULE_AREA);
        check_thresholds(&surface, RULE_MASS);
    }
}

TEST(outlines_cover_exactly_their_cells)
{
    for (int seed = 0; seed < 12; seed++)
    {
        Surface surface = noise(157, 120, seed);

        instructions_cap((Instructions)(seed / 4));

        Band band = band_from(zone_threshold(&surface, RULE_AREA, 0.08 * (seed + 1)));
        Shape outline = band_outline(&surface, band, true);
        const uint8_t *inside = grid_cover(&surface.grid, &outline);
        double area = 0;

        for (size_t cell = 0; cell < grid_cells(&surface.grid); cell++)
            CHECK(inside[cell] == (surface_at(&surface, cell) >= band.threshold));
        for (const Part *part = outline.parts; part < outline.parts + outline.part_count; part++)
        {
            double ring = ring_area(outline.points + part->first, part->count);

            CHECK((ring > 0) == (part->kind == PART_SHELL));
            area += ring;
        }
        CHECK(area == zone_measure(&surface, band).area);
    }
}

TEST(the_index_changes_no_answer)
{
    for (int seed = 0; seed < 4; seed++)
    {
        Surface surface = noise(90, 200, seed);
        Ranking indexed = ranking_new(&surface);

        ranking_index(&indexed, 20);
        for (size_t cell = 0; cell < 500; cell++)
        {
            double score = surface_at(&surface, cell) * (cell % 2 ? 1 : 1 + 1e-12);
            double expected =
                isnan(score) ? 1 : plain_amount(&surface, score, RULE_AREA) / indexed.total;

            CHECK(ranking_search(&indexed, score).hit_score == expected);
            CHECK(surface_hit_score(&surface, score) == expected);
        }
    }
}

TEST(overlap_is_jaccards)
{
    Surface surface = noise(40, 30, 1);

    CHECK_NEAR(zone_overlap(&surface, (Band){10, 30}, &surface, band_from(20)),
               (plain_amount(&surface, 20, RULE_AREA) - plain_amount(&surface, 30, RULE_AREA)) /
                   plain_amount(&surface, 10, RULE_AREA),
               1e-15);
    CHECK(zone_overlap(&surface, band_from(99), &surface, band_from(99)) == 1);
}

static void measure_noise(void *context, int index)
{
    Surface surface = noise(60, 50, index);

    ((size_t *)context)[index] =
        zone_measure(&surface, band_from(zone_threshold(&surface, RULE_AREA, 0.05))).cells;
}

TEST(zones_work_inside_a_task)
{
    size_t in_tasks[8];
    size_t alone[8];

    parallel_for(8, 1e9, measure_noise, in_tasks);
    for (int i = 0; i < 8; i++)
        measure_noise(alone, i);
    CHECK(memcmp(in_tasks, alone, sizeof alone) == 0);
}

TEST_ALLOCATIONS(zones_across_the_antimeridian)
{
    Crs crs = lonlat_crs();
    Surface surface = noise(6, 4, 1);
    double values[] = {1, 0.5};
    Levels levels = checked_levels(RULE_AREA, values, 2);
    Zoning zoning;

    surface.grid.left = 177.5;
    surface.grid.frame = frame_over(&crs, grid_extent(&surface.grid));
    CHECK(zoning_new(&surface, &levels, true, &zoning));

    ZoneRow row = zoning_row(&zoning, 1);
    Shape outline = runs_outline(&surface.grid, &row.runs, true);

    CHECK(row.area_share == 1);
    CHECK(shape_extent(&outline).left == -180 && shape_extent(&outline).right == 180);
}

TEST_ALLOCATIONS(places_masks_and_priors)
{
    Surface surface = noise(6, 5, 3);
    Shape left = shape_of_box(0, (Box){0, 0, 3, 5});
    Shape away = shape_of_box(0, (Box){9, 9, 10, 10});
    PlaceFactors gathered = place_factors_new(&surface.grid);
    size_t count = 0;

    place_factors_add(&gathered, &left, 1000);

    Surface factors = place_factors_finish(&gathered, 1);
    Surface resampled = prior_factors(&factors, &surface, NULL);

    surface_weight(&surface, &resampled);
    surface_mask(&surface, NULL, &away);
    CHECK(local_peaks(&surface, &count)[0].index == place_best_cell(&surface, &left));

    RankedPlace ranked[] = {place_on_surface(&surface, &away, 1),
                            place_on_surface(&surface, &left, 2)};
    Ranking ranking = ranking_new(&surface);

    rank_places(ranked, 2);
    ranking_index(&ranking, 0);
    CHECK(ranked[0].ordinal == 2 && ranked[1].distance == 5);

    double gini = ranked_gini(&ranking, ranked, 2);
    size_t peak = surface_peak(&surface);

    surface_rescale(&surface, RESCALE_HIT_SCORE);
    /* With one miss, 1 - 2 * (hit + 1) / 2 is minus the other's hit score. */
    CHECK_NEAR(gini, -surface_at(&surface, peak), 1e-15);
}
