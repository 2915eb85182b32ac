#include "harness.h"

#include "core/engine/peak_search.h"

static double highest_of_all_cells(const Field *field, const Map *map)
{
    const Grid *grid = &map->grid;
    double highest = 0;

    for (int cell = 0; cell < grid->columns * grid->rows; cell++)
    {
        Point center = grid_center(grid, cell % grid->columns, cell / grid->columns);

        if (!map->inside || map->inside[cell])
            highest = greater(highest, engine_at(field, &grid->frame, center));
    }
    return highest;
}

static void check_random_case(int seed, int most_side)
{
    Random random = random_stream(seed, 0);
    Crs crs = seed % 2 ? lonlat_crs() : crs_plain();
    double size = pow(10, 3.5 * random_uniform(&random) - 2.5);
    Point corner = {10, 150 * random_uniform(&random) - 70};
    Frame frame = frame_over(&crs, (Box){corner.x, corner.y - size, corner.x + size, corner.y});
    int columns = 1 + random_below(&random, most_side);
    int rows = 1 + random_below(&random, most_side);
    double cell = size * frame.y_metres / most_side;
    Map map = {{frame, corner.x, corner.y, cell / frame.x_metres, size / most_side, columns, rows},
               NULL};
    uint8_t *inside = NEW(uint8_t, columns * rows);
    FieldSource sources[70];
    Field field = {.sources = sources,
                   .count = 1 + random_below(&random, 70),
                   .curve = curve_rossmo(cell * pow(10, 2.5 * random_uniform(&random) - 1),
                                         4 * random_uniform(&random), 4 * random_uniform(&random)),
                   .metric = seed % 7 ? METRIC_EUCLIDEAN : METRIC_MANHATTAN};

    map.grid.frame.skew = seed % 4 == 2 ? random_uniform(&random) - 0.5 : 0;
    for (int i = 0; i < columns * rows; i++)
        inside[i] = i == 0 || random_below(&random, 2);
    map.inside = seed % 3 ? NULL : inside;
    for (int i = 0; i < field.count; i++)
    {
        sources[i] = (FieldSource){corner, 0.1 + random_uniform(&random)};
        sources[i].at.x += size * random_uniform(&random);
        sources[i].at.y -= size * random_uniform(&random);
    }

    double ratio = engine_peak_score(&field, &map, true) / highest_of_all_cells(&field, &map);

    CHECK_THAT(fabs(ratio - 1) < 1e-5, "seed %d: ratio %.9g", seed, ratio);
}

TEST(the_peak_score_is_the_highest_of_all_cells)
{
    for (int seed = 0; seed < 600; seed++)
        check_random_case(seed, 40);
}

TEST_ALLOCATIONS(small_maps)
{
    check_random_case(1, 3);
    check_random_case(7, 3);
}
