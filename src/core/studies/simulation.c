#include "core/studies/simulation.h"

#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/limits.h"

#define DISC_BUFFERS 3.0

/* Just short of the antipode, past which a longer trip ends nearer home. */
#define EARTH_REACH_METRES 19.9e6

static double reach_of(const Simulation *simulation)
{
    return simulation->home.srid == 0 ? MAX_COORDINATE / 10 : EARTH_REACH_METRES;
}

void simulation_check(const Simulation *simulation)
{
    double most = reach_of(simulation) / DISC_BUFFERS;

    if (simulation->b > most)
        host_fail(FAULT_ARGUMENT, "b is in metres, whatever the SRID.",
                  "b must be at most %.6g to simulate a series, not %.6g", most, simulation->b);
}

/* Inverts Pareto's law, cut off at the reach so that even the heaviest tail gives places. */
static double pareto_distance(const Simulation *simulation, Random *random)
{
    double within_reach = -expm1(simulation->shape * log(simulation->b / reach_of(simulation)));

    return simulation->b * exp(-log1p(-random_uniform(random) * within_reach) / simulation->shape);
}

/* Longitudes that count from 0 to 360 start again at 360, for none past it is valid input. */
static Point travel(const Frame *frame, Point from, double bearing, double metres)
{
    Point to = frame_travel(frame, from, bearing, metres);

    if (frame->ground == GROUND_LONLAT)
        to.x = fmod(to.x, frame->turn);
    return to;
}

Point simulation_event(const Simulation *simulation, int index)
{
    const Frame *home = &simulation->home;
    Random random = random_stream(simulation->seed, (uint64_t)index);
    double bearing = 2 * M_PI * random_uniform(&random);
    double distance = simulation->pattern == PATTERN_UNIFORM
                          ? DISC_BUFFERS * simulation->b * sqrt(random_uniform(&random))
                          : pareto_distance(simulation, &random);

    if (simulation->pattern == PATTERN_BIMODAL && random_uniform(&random) < 0.5)
        return travel(&simulation->second, simulation->second.middle, bearing, distance);
    if (simulation->pattern != PATTERN_TEARDROP)
        return travel(home, home->middle, bearing, distance);

    /* The share of the way still to go; half of the events are in the first fifth of it. */
    double left = cbrt(random_uniform(&random));
    Point way = frame_flatten(home, simulation->second.middle);
    Point center = frame_unflatten(home, (Point){(1 - left) * way.x, (1 - left) * way.y});

    return travel(home, center, bearing, left * distance);
}
