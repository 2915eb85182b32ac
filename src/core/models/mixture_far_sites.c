#include "core/models/mixture_far_sites.h"

#include <string.h>

#include "core/host/host.h"

/* In sigmas: far sites this near to the first of a group share its source. */
#define GROUP_REACH 4

typedef struct
{
    Component components[MAX_SOURCES];
    int sizes[MAX_SOURCES];
    int count;
    uint16_t *labels; /* by position in SampledSites.sites */
    double share;     /* of all the events */
} FarSources;

SampledSites sampled_sites(const Events *events, const Background *background, const Frame *frame,
                           double reach)
{
    SampledSites sampled = {*events, {0}, NEW(int, events->site_count)};
    Site *sites = NEW(Site, events->site_count);
    int count = 0;

    if (background)
    {
        sampled.background = *background;
        sampled.background.place_of_site = NEW(int, events->site_count);
    }
    for (int i = 0, last = events->site_count; i < events->site_count; i++)
    {
        if (!site_is_usual(events, i) &&
            frame_distance(frame, METRIC_EUCLIDEAN, frame->middle, events->sites[i].at) > reach)
        {
            sampled.sites[--last] = i;
            continue;
        }
        if (background)
            sampled.background.place_of_site[count] = background->place_of_site[i];
        sites[count] = events->sites[i];
        sampled.sites[count++] = i;
    }
    sampled.near.sites = sites;
    sampled.near.site_count = count;
    sampled.near.apart = NULL;
    return sampled;
}

static FarSources *far_sources(const Mixture *mixture, const SampledSites *sampled, int room)
{
    const Events *events = mixture->events;
    FarSources *far = NEW_ZEROED(FarSources, 1);
    double variance = mixture->sigma * mixture->sigma;
    double total = 0;

    far->labels = NEW(uint16_t, events->site_count);
    for (int i = 0; i < events->site_count; i++)
        total += events->sites[i].weight;
    for (int i = sampled->near.site_count; i < events->site_count; i++)
    {
        const Site *site = &events->sites[sampled->sites[i]];
        Component own = {mixture_place(mixture, site->at), 0, greater(site->weight / total, 1e-30)};
        int group = 0;

        while (group < far->count && squared_gap(far->components[group].mean, own.mean) >
                                         GROUP_REACH * GROUP_REACH * variance)
            group++;
        if (group == far->count && far->count++ == room)
            refuse_sources(MAX_SOURCES);
        far->components[group] = components_merged(far->components[group], own);
        far->components[group].variance = variance / ++far->sizes[group];
        far->labels[i] = (uint16_t)group;
        far->share += own.share;
        host_tick();
    }
    return far;
}

void add_far_sources(Mixture *mixture, const SampledSites *sampled)
{
    const Draws near = mixture->draws;
    size_t total = 0;
    int most = 0;

    if (near.sites == mixture->events->site_count)
        return;
    for (int i = 0; i < near.count; i++)
    {
        total += (size_t)near.items[i].count;
        most = near.items[i].count > most ? near.items[i].count : most;
    }

    const FarSources *far = far_sources(mixture, sampled, MAX_SOURCES - most);
    Component *components = NEW(Component, total + (size_t)near.count * (size_t)far->count);

    mixture->draws = draws_new(near.count, mixture->events->site_count);
    for (int i = 0; i < near.count; i++)
    {
        const Draw *from = &near.items[i];
        Draw *draw = &mixture->draws.items[i];

        *draw = (Draw){from->sigma, from->count + far->count, components, draw->labels};
        for (int k = 0; k < from->count; k++)
        {
            components[k] = from->components[k];
            components[k].share *= greater(1 - far->share, 0);
        }
        memcpy(components + from->count, far->components, (size_t)far->count * sizeof *components);
        components += draw->count;
        for (int k = 0; k < mixture->draws.sites; k++)
            draw->labels[sampled->sites[k]] =
                k < near.sites ? from->labels[k] : (uint16_t)(from->count + far->labels[k]);
        host_tick();
    }
}
