#include "core/models/simplex.h"

#include <math.h>
#include <string.h>

#include "core/host/host.h"

enum
{
    STEPS_AN_UNKNOWN = 200,
    MOST_STARTS = 4
};

typedef struct
{
    double at[MAX_UNKNOWNS];
    double cost;
} Vertex;

typedef struct
{
    Misfit cost;
    const void *context;
    int count;
    Vertex vertices[MAX_UNKNOWNS + 1]; /* cheapest first */
} Simplex;

static Vertex priced(const Simplex *simplex, Vertex vertex)
{
    host_tick();
    vertex.cost = simplex->cost(simplex->context, vertex.at);
    if (isnan(vertex.cost))
        vertex.cost = INFINITY;
    return vertex;
}

static Vertex along(const Simplex *simplex, Vertex from, const Vertex *to, double share)
{
    for (int i = 0; i < simplex->count; i++)
        from.at[i] += share * (to->at[i] - from.at[i]);
    return priced(simplex, from);
}

/* Puts a vertex in its place among the first `slot`, over whatever is at `slot`. */
static void insert(Simplex *simplex, int slot, Vertex vertex)
{
    for (; slot > 0 && simplex->vertices[slot - 1].cost > vertex.cost; slot--)
        simplex->vertices[slot] = simplex->vertices[slot - 1];
    simplex->vertices[slot] = vertex;
}

static void step(Simplex *simplex)
{
    int count = simplex->count;
    const Vertex *worst = &simplex->vertices[count];
    Vertex best = simplex->vertices[0];
    Vertex middle = {0};

    for (int vertex = 0; vertex < count; vertex++)
        for (int i = 0; i < count; i++)
            middle.at[i] += simplex->vertices[vertex].at[i] / count;

    Vertex next = along(simplex, middle, worst, -1);

    if (next.cost < best.cost)
    {
        Vertex farther = along(simplex, middle, worst, -2);

        next = farther.cost < next.cost ? farther : next;
    }
    else if (next.cost >= simplex->vertices[count - 1].cost)
        next = along(simplex, middle, worst, next.cost < worst->cost ? -0.5 : 0.5);
    if (next.cost < worst->cost)
        insert(simplex, count, next);
    else
        for (int vertex = 1; vertex <= count; vertex++)
            insert(simplex, vertex, along(simplex, best, &simplex->vertices[vertex], 0.5));
}

static Vertex descend(Simplex *simplex, Vertex start, double tolerance)
{
    const Vertex *vertices = simplex->vertices;
    int count = simplex->count;

    simplex->vertices[0] = start;
    for (int i = 0; i < count; i++)
    {
        Vertex moved = start;

        moved.at[i] += 0.5;
        insert(simplex, i + 1, priced(simplex, moved));
    }
    for (int steps = 0;
         steps < STEPS_AN_UNKNOWN * count && vertices[count].cost - vertices[0].cost > tolerance;
         steps++)
        step(simplex);
    return vertices[0];
}

double simplex_minimize(Misfit cost, const void *context, double *unknowns, int count,
                        double tolerance)
{
    Simplex simplex = {.cost = cost, .context = context, .count = count};
    Vertex best = {0};

    memcpy(best.at, unknowns, (size_t)count * sizeof *unknowns);
    best = priced(&simplex, best);
    /* A simplex can collapse short of the minimum; a fresh one tells. */
    for (int start = 0; start < MOST_STARTS; start++)
    {
        double before = best.cost;

        best = descend(&simplex, best, tolerance);
        if (!(before - best.cost > 10 * tolerance))
            break;
    }
    memcpy(unknowns, best.at, (size_t)count * sizeof *unknowns);
    return best.cost;
}
