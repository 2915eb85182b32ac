#include "core/network/components.h"

#include "core/host/host.h"

/* A cost is prohibitive at this many times the usual rate, if it is also that of a long way. */
#define PROHIBITIVE_RATE 99.0
#define PROHIBITIVE_METRES 1000.0

/* Where large components hold less of a piece, its directions are too odd to go by. */
#define LEAST_COVER 0.25

/* The open directions, as lists of the junctions that each junction leads to. */
typedef struct
{
    int *firsts, *heads;
} OpenArcs;

/* Tarjan's (1972) depth-first search, with its own stack. */
typedef struct
{
    OpenArcs arcs;
    int *next_arcs;
    int *orders, *lows; /* counting from 1; an order is 0 before the visit */
    int *roots;         /* of each junction's component; -1 while it is open */
    int *path, *open;
    int path_size, open_size, visited;
} ComponentSearch;

typedef struct
{
    double total, largest, covered;
} PieceLengths;

static bool is_open(const Edge *edge, int end, double median_rate)
{
    double cost = edge->costs[end];

    return median_rate > 0
               ? cost <= median_rate * greater(PROHIBITIVE_RATE * edge->length, PROHIBITIVE_METRES)
               : isfinite(cost);
}

static OpenArcs open_arcs(const Edges *cut, double median_rate)
{
    OpenArcs arcs = {NEW_ZEROED(int, cut->junction_count + 1), NEW(int, 2 * cut->edge_count)};

    for (int i = 0; i < 2 * cut->edge_count; i++)
    {
        const Edge *edge = &cut->edges[i / 2];

        arcs.firsts[edge->ends[i % 2]] += is_open(edge, i % 2, median_rate);
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < cut->junction_count; i++)
    {
        arcs.firsts[i + 1] += arcs.firsts[i];
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < 2 * cut->edge_count; i++)
    {
        const Edge *edge = &cut->edges[i / 2];

        if (is_open(edge, i % 2, median_rate))
            arcs.heads[--arcs.firsts[edge->ends[i % 2]]] = edge->ends[1 - i % 2];
        host_tick_at((size_t)i);
    }
    return arcs;
}

static void enter_junction(ComponentSearch *search, int junction)
{
    search->orders[junction] = search->lows[junction] = ++search->visited;
    search->next_arcs[junction] = search->arcs.firsts[junction];
    search->roots[junction] = -1;
    search->path[search->path_size++] = search->open[search->open_size++] = junction;
}

static void leave_junction(ComponentSearch *search, int junction)
{
    search->path_size--;
    for (size_t i = 0;
         search->lows[junction] == search->orders[junction] && search->roots[junction] < 0; i++)
    {
        search->roots[search->open[--search->open_size]] = junction;
        host_tick_at(i);
    }
}

static void advance_search(ComponentSearch *search)
{
    int junction = search->path[search->path_size - 1];
    int arc = search->next_arcs[junction];

    if (arc == search->arcs.firsts[junction + 1])
    {
        leave_junction(search, junction);
        return;
    }

    int head = search->arcs.heads[arc];

    /* The arc is looked at again on the way back. */
    if (search->orders[head] == 0)
    {
        enter_junction(search, head);
        return;
    }
    if (search->roots[head] < 0 && search->lows[head] < search->lows[junction])
        search->lows[junction] = search->lows[head];
    search->next_arcs[junction]++;
}

/* For each junction, the one that stands for its component. */
static int *component_roots(const Edges *cut, double median_rate)
{
    size_t count = (size_t)cut->junction_count;
    int *space = NEW_ZEROED(int, 5 * count);
    ComponentSearch search = {.arcs = open_arcs(cut, median_rate),
                              .next_arcs = space,
                              .orders = space + count,
                              .lows = space + 2 * count,
                              .path = space + 3 * count,
                              .open = space + 4 * count,
                              .roots = NEW(int, count)};
    size_t steps = 0;

    for (int start = 0; start < cut->junction_count; start++)
    {
        if (search.orders[start] == 0)
            enter_junction(&search, start);
        for (host_tick_at(steps++); search.path_size > 0; host_tick_at(steps++))
            advance_search(&search);
    }
    host_free(search.arcs.heads);
    host_free(search.arcs.firsts);
    host_free(space);
    return search.roots;
}

/* The way from a place to its street is charged at the street's rate, so that must be sane too. */
static int component_of(const Edge *edge, const int *roots, double median_rate)
{
    bool dear = median_rate > 0 && edge->rate > PROHIBITIVE_RATE * median_rate;

    return !dear && roots[edge->ends[0]] == roots[edge->ends[1]] ? roots[edge->ends[0]] : DEAD_END;
}

/* Marks the edges of small components as dead ends. */
static void keep_large(const Edges *cut, const uint8_t *pieces, int *components,
                       PieceLengths *lengths)
{
    double *sizes = NEW_ZEROED(double, cut->junction_count);

    for (int i = 0; i < cut->edge_count; i++)
    {
        PieceLengths *piece = &lengths[pieces[cut->edges[i].ends[0]]];

        piece->total += cut->edges[i].length;
        if (components[i] != DEAD_END)
            piece->largest = greater(piece->largest, sizes[components[i]] += cut->edges[i].length);
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < cut->edge_count; i++)
    {
        PieceLengths *piece = &lengths[pieces[cut->edges[i].ends[0]]];

        if (components[i] != DEAD_END && is_district(sizes[components[i]], piece->largest))
            piece->covered += cut->edges[i].length;
        else
            components[i] = DEAD_END;
        host_tick_at((size_t)i);
    }
    host_free(sizes);
}

StreetComponents strong_components(const Edges *cut, const uint8_t *pieces, double median_rate)
{
    int *roots = component_roots(cut, median_rate);
    StreetComponents found = {.of_edges = NEW(int, cut->edge_count)};
    PieceLengths lengths[UINT8_MAX] = {0};
    double total = 0;

    for (int i = 0; i < cut->edge_count; i++)
    {
        found.of_edges[i] = component_of(&cut->edges[i], roots, median_rate);
        total += cut->edges[i].length;
        host_tick_at((size_t)i);
    }
    host_free(roots);
    keep_large(cut, pieces, found.of_edges, lengths);
    for (int i = 0; i < cut->edge_count; i++)
    {
        int piece = pieces[cut->edges[i].ends[0]];

        if (lengths[piece].covered < LEAST_COVER * lengths[piece].total)
        {
            found.of_edges[i] = cut->junction_count + piece;
            found.acyclic_share += cut->edges[i].length / total;
        }
        else if (found.of_edges[i] == DEAD_END)
            found.dead_end_share += cut->edges[i].length / total;
        host_tick_at((size_t)i);
    }
    return found;
}
