#include "harness.h"

#include "core/studies/outliers.h"

/* The first cut isolates the far site with chance 0.9; the middle site always takes two. */
TEST(three_sites_in_line_have_the_scores_worked_by_hand)
{
    Events events = plain_events((Point[]){{0, 0}, {1, 0}, {10, 0}}, 3);
    const Isolation *isolations = isolate_sites(&events, 20000, 0.6, 0);
    double usual = 2 * (log(2) + 0.5772156649) - 4.0 / 3;

    CHECK_NEAR(isolations[0].score, exp2(-1.9 / usual), 0.005);
    CHECK_NEAR(isolations[1].score, exp2(-2 / usual), 1e-9);
    CHECK_NEAR(isolations[2].score, exp2(-1.1 / usual), 0.005);
}

TEST(one_site_says_nothing)
{
    for (int count = 1; count <= 3; count++)
    {
        Events events = plain_events((Point[]){{5, 5}, {5, 5}, {5, 5}}, count);
        const Isolation *isolations = isolate_sites(&events, 10, 0, 0);

        CHECK_NEAR(isolations[0].score, 0.5, 1e-12);
        CHECK(!isolations[0].is_outlier);
    }
}

TEST_ALLOCATIONS(a_far_event_is_the_only_outlier_of_a_sampled_series)
{
    Point points[300];
    Random random = random_stream(1, 0);

    for (int i = 0; i < 300; i++)
        points[i] = (Point){random_uniform(&random), random_uniform(&random)};
    points[7] = (Point){30, 30};

    Events events = plain_events(points, 300);
    const Isolation *isolations = isolate_sites(&events, 40, 0.6, 0);

    for (int i = 0; i < 300; i++)
        CHECK(isolations[events.items[i].site].is_outlier == (i == 7));
}
