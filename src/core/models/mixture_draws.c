#include "core/models/mixture_draws.h"

#include "core/host/host.h"

/* Chains that disagree this much are worth about sixty independent draws each. */
#define SOUGHT_DISAGREEMENT 0.015

enum
{
    LEAST_STRIDE = 3,
    MOST_STRIDE = 9
};

Draws draws_new(int count, int sites)
{
    Draws draws = {count, sites, NEW(Draw, count)};
    uint16_t *labels = NEW(uint16_t, (size_t)count * (size_t)sites);

    for (int i = 0; i < count; i++)
        draws.items[i] = (Draw){.labels = labels + (size_t)i * (size_t)sites};
    return draws;
}

/* The variance of the number of sources between the chains, over that within them. */
static double disagreement(const Draws *draws, int chains)
{
    int kept = draws->count / chains;
    double mean = 0;
    double of_means = 0;
    double of_draws = 0;

    for (int chain = 0; chain < chains; chain++)
    {
        double own_mean = 0;

        for (int step = 0; step < kept; step++)
        {
            double sources = draws->items[chain * kept + step].count;

            own_mean += sources / kept;
            of_draws += sources * sources / draws->count;
        }
        mean += own_mean / chains;
        of_means += own_mean * own_mean / chains;
    }
    /* A count that hardly moves in any chain is no sign of trouble. */
    return (of_means - mean * mean) / greater(of_draws - of_means, 0.1);
}

int stride_needed(const Draws *draws, int chains, double affordable)
{
    double needed = disagreement(draws, chains) / SOUGHT_DISAGREEMENT;

    return needed < LEAST_STRIDE ? 1 : (int)clamped(lesser(needed, affordable), 1, MOST_STRIDE);
}

void refuse_sources(int limit)
{
    host_fail(FAULT_LIMIT, "sigma is in metres. Give a larger one, or split the events.",
              "the events need more than the limit of %d sources", limit);
}
