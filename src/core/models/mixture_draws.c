#include "core/models/mixture_draws.h"

#include "core/host/host.h"

Draws draws_new(int count, int sites)
{
    Draws draws = {count, sites, NEW(Draw, count)};
    uint16_t *labels = NEW(uint16_t, (size_t)count * (size_t)sites);

    for (int i = 0; i < count; i++)
        draws.items[i] = (Draw){.labels = labels + (size_t)i * (size_t)sites};
    return draws;
}

void refuse_sources(int limit)
{
    host_fail(FAULT_LIMIT, "sigma is in metres. Give a larger one, or split the events.",
              "the events need more than the limit of %d sources", limit);
}
