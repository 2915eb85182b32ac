#include "core/network/front.h"

#include "core/host/host.h"

/* How far beyond the cheapest junction a round reaches, in median edges. */
#define ROUND_WIDTH 1.5

/* It gives up after this many steps for each edge. Following an arc is several steps. */
enum
{
    MOST_STEPS_AN_EDGE = 60,
    STEPS_AN_ARC = 3
};

typedef struct
{
    int *waiting, *taken; /* each with room for one more than there are junctions */
    int *listed;          /* for each junction, 1 if it is in either list */
    size_t waiting_count, taken_count;
    size_t steps;
} Front;

static double least_waiting(const Front *front, const double *costs)
{
    double least = INFINITY;

    for (size_t i = 0; i < front->waiting_count; i++)
        least = lesser(least, costs[front->waiting[i]]);
    return least;
}

static void take_within(Front *front, const double *costs, double limit)
{
    size_t taken = 0;
    size_t left = 0;

    for (size_t i = 0; i < front->waiting_count; i++)
    {
        int junction = front->waiting[i];
        bool within = costs[junction] <= limit;

        front->taken[taken] = front->waiting[left] = junction;
        taken += within;
        left += !within;
    }
    front->steps += front->waiting_count;
    front->taken_count = taken;
    front->waiting_count = left;
}

static void follow_arcs(Front *front, const Network *network, Direction direction, double *costs)
{
    size_t count = front->waiting_count;

    for (size_t i = 0; i < front->taken_count; i++)
    {
        int junction = front->taken[i];
        const Arc *arc = network->arcs + network->first_arcs[junction];
        const Arc *end = network->arcs + network->first_arcs[junction + 1];
        double cost = costs[junction];

        front->listed[junction] = 0;
        front->steps += STEPS_AN_ARC * (size_t)(end - arc);
        for (; arc < end; arc++)
        {
            int to = arc->to;
            double known = costs[to];
            double offer = cost + arc->costs[direction];
            int joins = (offer < known) & !front->listed[to];

            costs[to] = lesser(offer, known);
            front->waiting[count] = to;
            front->listed[to] |= joins;
            count += (size_t)joins;
        }
        host_tick_at(i);
    }
    front->waiting_count = count;
}

bool spread_front(const Network *network, Direction direction, const int starts[2], Wanted wanted,
                  double *costs)
{
    size_t room = (size_t)network->cut.junction_count + 1;
    int *space = NEW_ZEROED(int, 3 * room);
    Front front = {.waiting = space, .taken = space + room, .listed = space + 2 * room};
    size_t next_tick = 0;
    int known = 0;

    for (int end = 0; end < 2 - (starts[0] == starts[1]); end++)
    {
        front.waiting[front.waiting_count++] = starts[end];
        front.listed[starts[end]] = 1;
    }
    while (front.steps <= MOST_STEPS_AN_EDGE * (size_t)network->cut.edge_count)
    {
        double least = least_waiting(&front, costs);

        while (known < wanted.count && (costs[wanted.junctions[known]] <= least ||
                                        network->pieces[wanted.junctions[known]] != wanted.piece))
            known++;
        if (known == wanted.count)
            return true;
        take_within(&front, costs, least + ROUND_WIDTH * network->median_cost);
        follow_arcs(&front, network, direction, costs);
        if (front.steps >= next_tick)
        {
            host_tick();
            next_tick = front.steps + (1 << 16);
        }
    }
    return false;
}
