#include "harness.h"

#include "core/studies/simulation.h"

static Simulation simulation_at(const Crs *crs, Pattern pattern, Point home, Point second)
{
    return (Simulation){
        pattern, frame_over(crs, box_at(home)), frame_over(crs, box_at(second)), 500, 3, 1};
}

TEST(bulls_eye_distances_have_paretos_quantiles)
{
    Crs crs = crs_plain();
    Simulation simulation = simulation_at(&crs, PATTERN_BULLS_EYE, (Point){0, 0}, (Point){0, 0});
    int beyond_twice = 0;

    for (int i = 0; i < 20000; i++)
    {
        Point at = simulation_event(&simulation, i);

        CHECK(hypot(at.x, at.y) >= 500 * (1 - 1e-12));
        beyond_twice += hypot(at.x, at.y) > 1000;
    }
    CHECK_NEAR(beyond_twice / 20000.0, 1.0 / 8, 0.01);
}

TEST(longitudes_from_0_to_360_stay_so)
{
    Crs crs = lonlat_crs();
    Point home = {359.999, 51};
    Simulation simulation = simulation_at(&crs, PATTERN_UNIFORM, home, home);

    for (int i = 0; i < 100; i++)
    {
        Point at = frame_wrap(&simulation.home, simulation_event(&simulation, i));

        CHECK((at.x > 359.9 && at.x < 360) || (at.x >= 0 && at.x < 0.1));
    }
}

TEST(the_heaviest_tail_still_gives_places)
{
    Crs systems[] = {crs_plain(), lonlat_crs()};

    for (const Crs *crs = systems; crs < systems + 2; crs++)
        for (Pattern pattern = PATTERN_BULLS_EYE; pattern <= PATTERN_TEARDROP; pattern++)
        {
            Simulation simulation = simulation_at(crs, pattern, (Point){179, 89}, (Point){181, 80});

            simulation.shape = 1e-100;
            for (int i = 0; i < 2000; i++)
                CHECK(crs_allows(crs,
                                 frame_wrap(&simulation.home, simulation_event(&simulation, i))));
        }
}
