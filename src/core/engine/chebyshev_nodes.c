#include "core/engine/chebyshev_nodes.h"

const double node_places[NODES] = {-0.9807852804032304, -0.8314696123025452, -0.5555702330196022,
                                   -0.1950903220161283, 0.1950903220161283,  0.5555702330196022,
                                   0.8314696123025452,  0.9807852804032304};

double node_weight(int node, double at)
{
    double above = 1;
    double below = 1;

    for (int other = 0; other < NODES; other++)
    {
        above *= other == node ? 1 : at - node_places[other];
        below *= other == node ? 1 : node_places[node] - node_places[other];
    }
    return above / below;
}

void weigh_halves(double to_half[2][NODES][NODES])
{
    for (int node = 0; node < NODES; node++)
        for (int to = 0; to < NODES; to++)
        {
            to_half[0][node][to] = node_weight(node, (node_places[to] - 1) / 2);
            to_half[1][node][to] = node_weight(node, (node_places[to] + 1) / 2);
        }
}

void weigh_folded(double at, double weights[NODES])
{
    for (int node = 0, mirror = NODES - 1; node < mirror; node++, mirror--)
    {
        double own = node_weight(node, at);
        double mirrored = node_weight(mirror, at);

        weights[node] = (own + mirrored) / 2;
        weights[mirror] = (own - mirrored) / 2;
    }
}
