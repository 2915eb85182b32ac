#include "core/network/search.h"

#include "core/host/host.h"
#include "core/host/parallel.h"
#include "core/network/front.h"

/* Spots this share of an edge apart are one, lest rounding send a journey round a one-way block. */
#define SAME_SPOT 1e-9

#define MAX_WORK 1e11
#define NANOSECONDS_A_JUNCTION 60.0

enum
{
    BATCH = 32, /* searches whose results are held at once */
    FILL_BLOCK = 1 << 16
};

typedef struct
{
    double cost;
    int junction;
} Label;

typedef struct
{
    const Network *network;
    Direction direction;
    double *costs; /* the least found so far, for each junction */
    Label *heap;   /* may hold a junction again at a cost since bettered */
    size_t size, steps;
} PathSearch;

/* Only the junctions at the ends of the targets' edges matter. Each has a slot in a result. */
typedef struct
{
    const Network *network;
    const Routes *routes;
    int *slots; /* of each junction, from 1 */
    int slot_count;
    int *junctions;                 /* of each slot, less one */
    int first_source, source_count; /* of this batch */
    double *results;
} Batch;

/* The part of a journey to a target that is the same from every source on another edge. */
typedef struct
{
    int slots[2];    /* of its edge's ends */
    double along[2]; /* the cost from each */
    double straight;
} Approach;

typedef struct
{
    const Network *network;
    const Spot *spots;
    /* For each junction, a list of the spots whose edges end there. Each spot has two links. */
    int *firsts, *nexts;
    double *nearest;
} Neighbours;

void require_search_work(const Network *network, int searches, double targets)
{
    if (searches * (targets + network->cut.edge_count) > MAX_WORK)
        host_fail(FAULT_LIMIT, "Use fewer places, cells or streets.",
                  "%d searches of %d street edges for %.0f places each are past the limit of 1e11 "
                  "steps",
                  searches, network->cut.edge_count, targets);
}

static inline void reach(PathSearch *search, int junction, double cost)
{
    if (!(cost < search->costs[junction]))
        return;

    size_t at = search->size++;
    const Arc *arcs = search->network->arcs + search->network->first_arcs[junction];

    /* The front of a search crosses far more memory than the cache holds. */
    __builtin_prefetch(arcs);
    __builtin_prefetch((const char *)arcs + 64);
    search->costs[junction] = cost;
    for (; at > 0 && search->heap[(at - 1) / 2].cost > cost; at = (at - 1) / 2)
        search->heap[at] = search->heap[(at - 1) / 2];
    search->heap[at] = (Label){cost, junction};
}

/* The gap sinks to the bottom before the last label rises in it, which leaves no branch to miss. */
static inline Label take_least(PathSearch *search)
{
    Label *heap = search->heap;
    Label least = heap[0];
    size_t size = --search->size;
    Label last = heap[size];
    size_t at = 0;

    for (size_t child = 1; child < size; child = 2 * at + 1)
    {
        child += heap[child + 1].cost < heap[child].cost;
        heap[at] = heap[child];
        at = child;
    }
    for (; at > 0 && heap[(at - 1) / 2].cost > last.cost; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = last;
    return least;
}

/* The next junction whose cost is final, or -1 if none is left within `limit`. */
static inline int settle_next(PathSearch *search, double limit)
{
    const Network *network = search->network;

    while (search->size > 0 && search->heap[0].cost <= limit)
    {
        Label label = take_least(search);
        const int *first = network->first_arcs + label.junction;

        host_tick_at(search->steps++);
        if (label.cost > search->costs[label.junction])
            continue;
        for (const Arc *arc = network->arcs + first[0]; arc < network->arcs + first[1]; arc++)
            reach(search, arc->to, label.cost + arc->costs[search->direction]);
        return label.junction;
    }
    return -1;
}

/* The cost between two places on an edge, `from` being the one on the source's side. */
static inline double cost_along(const Edge *edge, double from, double to, Direction direction)
{
    double share = fabs(to - from);

    return share > SAME_SPOT ? share * edge->costs[(to < from) != (direction == INWARD)] : 0;
}

static PathSearch search_from(const Network *network, Spot source, Direction direction)
{
    const Edge *edge = &network->cut.edges[source.edge];
    size_t junctions = (size_t)network->cut.junction_count;
    /* Each arc is followed once at most. One allocation, so that scratch space grows once. */
    Label *space = NEW(Label, (junctions + 1) / 2 + 2 * (size_t)network->cut.edge_count + 2);
    PathSearch search = {network, direction, (void *)space, space + (junctions + 1) / 2, 0, 0};

    for (size_t first = 0; first < junctions; first += FILL_BLOCK)
    {
        size_t end = first + FILL_BLOCK < junctions ? first + FILL_BLOCK : junctions;

        for (size_t i = first; i < end; i++)
            search.costs[i] = INFINITY;
        host_tick();
    }
    for (int end = 0; end < 2; end++)
        reach(&search, edge->ends[end], cost_along(edge, source.along, end, direction));
    return search;
}

/* The whole journey, given the search's costs at the two ends of the target's edge. */
static inline double journey(const Edge *edges, Spot source, Spot target, Direction direction,
                             double at_start, double at_end)
{
    const Edge *edge = &edges[target.edge];
    double cost = lesser(at_start + cost_along(edge, 0, target.along, direction),
                         at_end + cost_along(edge, 1, target.along, direction));

    if (source.edge == target.edge)
        cost = lesser(cost, cost_along(edge, source.along, target.along, direction));
    return cost + (source.gap * edges[source.edge].rate + target.gap * edge->rate);
}

static void assign_slots(Batch *batch)
{
    const Network *network = batch->network;

    batch->slots = NEW_ZEROED(int, network->cut.junction_count);
    batch->junctions = NEW(int, network->cut.junction_count);
    for (size_t i = 0; i < 2 * batch->routes->target_count; i++)
    {
        int junction = network->cut.edges[batch->routes->targets[i / 2].edge].ends[i % 2];

        if (batch->slots[junction] == 0)
        {
            batch->slots[junction] = ++batch->slot_count;
            batch->junctions[batch->slot_count - 1] = junction;
        }
        host_tick_at(i);
    }
}

static double *result_of(const Batch *batch, int index)
{
    return batch->results + (size_t)index * ((size_t)batch->slot_count + 1);
}

static void search_one(void *context, int index)
{
    const Batch *batch = context;
    const Network *network = batch->network;
    Spot source = batch->routes->sources[batch->first_source + index];
    PathSearch search = search_from(network, source, batch->routes->direction);
    double *result = result_of(batch, index);
    Wanted wanted = {batch->junctions, batch->slot_count, spot_piece(network, source)};

    if (!spread_front(network, search.direction, network->cut.edges[source.edge].ends, wanted,
                      search.costs))
    {
        search = search_from(network, source, search.direction);
        while (settle_next(&search, INFINITY) >= 0)
            continue;
    }
    for (int slot = 0; slot < batch->slot_count; slot++)
    {
        result[slot + 1] = search.costs[batch->junctions[slot]];
        host_tick_at((size_t)slot);
    }
}

/* Neither allocates nor ticks, so it is never run twice. */
static void visit_block(void *context, int block)
{
    const Batch *batch = context;
    const Routes *routes = batch->routes;
    const Edge *edges = batch->network->cut.edges;
    size_t first = (size_t)block * ROUTE_BLOCK;
    size_t left = routes->target_count - first;
    size_t count = left < ROUTE_BLOCK ? left : ROUTE_BLOCK;
    const Spot *targets = routes->targets + first;
    Approach approaches[ROUTE_BLOCK];
    double distances[ROUTE_BLOCK];

    for (size_t i = 0; i < count; i++)
    {
        const Edge *edge = &edges[targets[i].edge];

        approaches[i] = (Approach){{batch->slots[edge->ends[0]], batch->slots[edge->ends[1]]},
                                   {cost_along(edge, 0, targets[i].along, routes->direction),
                                    cost_along(edge, 1, targets[i].along, routes->direction)},
                                   targets[i].gap * edge->rate};
    }
    for (int index = 0; index < batch->source_count; index++)
    {
        const double *result = result_of(batch, index);
        Spot source = routes->sources[batch->first_source + index];
        double straight = source.gap * edges[source.edge].rate;

        for (size_t i = 0; i < count; i++)
        {
            const Approach *way = &approaches[i];
            double at_start = result[way->slots[0]];
            double at_end = result[way->slots[1]];

            if (targets[i].edge == source.edge)
                distances[i] =
                    journey(edges, source, targets[i], routes->direction, at_start, at_end);
            else
                distances[i] = lesser(at_start + way->along[0], at_end + way->along[1]) +
                               (straight + way->straight);
        }
        routes->visit(routes->context, batch->first_source + index, first, count, distances);
    }
}

void routes_visit(const Network *network, const Routes *routes)
{
    Batch batch = {.network = network, .routes = routes};
    int blocks = (int)((routes->target_count + ROUTE_BLOCK - 1) / ROUTE_BLOCK);
    int most = routes->source_count < BATCH ? routes->source_count : BATCH;

    assign_slots(&batch);
    batch.results = NEW(double, (size_t)most *((size_t)batch.slot_count + 1));
    for (; batch.first_source < routes->source_count; batch.first_source += BATCH)
    {
        int left = routes->source_count - batch.first_source;

        batch.source_count = left < BATCH ? left : BATCH;
        parallel_for(batch.source_count,
                     NANOSECONDS_A_JUNCTION * batch.source_count * network->cut.junction_count,
                     search_one, &batch);
        parallel_for(blocks, 6.0 * batch.source_count * (double)routes->target_count, visit_block,
                     &batch);
    }
    host_free(batch.results);
    host_free(batch.junctions);
    host_free(batch.slots);
}

/* The shortest journey found so far to another spot on an edge that ends at `junction`. */
static double nearest_beside(const Neighbours *job, PathSearch *search, int index, int junction)
{
    const Edge *edges = job->network->cut.edges;
    double nearest = INFINITY;

    for (int link = job->firsts[junction]; link > 0; link = job->nexts[link - 1])
    {
        int other = (link - 1) / 2;
        const int *ends = edges[job->spots[other].edge].ends;

        if (other != index)
            nearest = lesser(nearest, journey(edges, job->spots[index], job->spots[other], OUTWARD,
                                              search->costs[ends[0]], search->costs[ends[1]]));
        host_tick_at(search->steps++);
    }
    return nearest;
}

static void find_nearest(void *context, int index)
{
    const Neighbours *job = context;
    PathSearch search = search_from(job->network, job->spots[index], OUTWARD);
    /* First the spots on its own edge, which may be reached through no junction. */
    int junction = job->network->cut.edges[job->spots[index].edge].ends[0];
    double nearest = INFINITY;

    for (; junction >= 0; junction = settle_next(&search, nearest))
        nearest = lesser(nearest, nearest_beside(job, &search, index, junction));
    job->nearest[index] = nearest;
}

double *nearest_routes(const Network *network, const Spot *spots, int count)
{
    Neighbours job = {network, spots, NEW_ZEROED(int, network->cut.junction_count),
                      NEW(int, 2 * count), NEW(double, count)};

    for (int i = 0; i < 2 * count; i++)
    {
        int junction = network->cut.edges[spots[i / 2].edge].ends[i % 2];

        job.nexts[i] = job.firsts[junction];
        job.firsts[junction] = i + 1;
        host_tick_at((size_t)i);
    }
    parallel_for(count, (NANOSECONDS_A_JUNCTION + count) * network->cut.junction_count,
                 find_nearest, &job);
    host_free(job.nexts);
    host_free(job.firsts);
    return job.nearest;
}
