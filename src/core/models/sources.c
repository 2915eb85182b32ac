/*
 * Groups have no identity from one draw to the next. So the most typical draw is found first, by
 * the variation of information (Wade and Ghahramani 2018), and the others' groups are matched to
 * its groups.
 */
#include "core/models/sources.h"

#include <string.h>

#include "core/host/host.h"
#include "core/host/sort.h"

enum
{
    CANDIDATES = 64,
    WITNESSES = 128
};

/* A draw's sites, group by group. */
typedef struct
{
    int groups;
    int starts[MAX_SOURCES + 2];
    int *sites;
} Roster;

/* The group of the other draw with which a group shares most sites. */
typedef struct
{
    int group, shared;
} Match;

typedef struct
{
    Match of_roster[MAX_SOURCES], of_draw[MAX_SOURCES];
    double joint; /* the sum of n log n over the shared counts */
} Overlap;

static void fill_roster(Roster *roster, const Draws *draws, int draw)
{
    const uint16_t *labels = draw_labels(draws, draw);

    roster->groups = draws->groups[draw];
    memset(roster->starts, 0, sizeof roster->starts);
    for (int i = 0; i < draws->sites; i++)
        roster->starts[labels[i] + 2]++;
    for (int group = 0; group < roster->groups; group++)
        roster->starts[group + 2] += roster->starts[group + 1];
    for (int i = 0; i < draws->sites; i++)
        roster->sites[roster->starts[labels[i] + 1]++] = i;
}

static void find_overlap(const Roster *roster, const Draws *draws, int draw, Overlap *overlap)
{
    const uint16_t *labels = draw_labels(draws, draw);
    int counts[MAX_SOURCES];

    memset(counts, 0, (size_t)draws->groups[draw] * sizeof *counts);
    memset(overlap->of_draw, 0, (size_t)draws->groups[draw] * sizeof(Match));
    overlap->joint = 0;
    for (int group = 0; group < roster->groups; group++)
    {
        overlap->of_roster[group] = (Match){0};
        for (int i = roster->starts[group]; i < roster->starts[group + 1]; i++)
            counts[labels[roster->sites[i]]]++;
        for (int i = roster->starts[group]; i < roster->starts[group + 1]; i++)
        {
            int other = labels[roster->sites[i]];
            int shared = counts[other];

            counts[other] = 0;
            overlap->joint += shared > 1 ? shared * log(shared) : 0;
            if (shared > overlap->of_roster[group].shared)
                overlap->of_roster[group] = (Match){other, shared};
            if (shared > overlap->of_draw[other].shared)
                overlap->of_draw[other] = (Match){group, shared};
        }
    }
    host_tick();
}

static int typical_draw(const Draws *draws, Roster *roster, Overlap *overlap)
{
    double least = INFINITY;
    int best = 0;

    for (int candidate = 0; candidate < CANDIDATES; candidate++)
    {
        int draw = candidate * draws->count / CANDIDATES;

        fill_roster(roster, draws, draw);
        find_overlap(roster, draws, draw, overlap);

        /* Without the witnesses' own entropies, which are the same for every candidate. */
        double variation = WITNESSES * overlap->joint;

        for (int witness = 0; witness < WITNESSES; witness++)
        {
            find_overlap(roster, draws, (2 * witness + 1) * draws->count / (2 * WITNESSES),
                         overlap);
            variation -= 2 * overlap->joint;
        }
        best = variation < least ? draw : best;
        least = lesser(variation, least);
    }
    return best;
}

/* For each site and each of the roster's groups, the draws that put the site in its match. */
static uint16_t *count_votes(const Draws *draws, const Roster *roster, Overlap *overlap)
{
    size_t groups = (size_t)roster->groups;
    uint16_t *votes = NEW_ZEROED(uint16_t, (size_t)draws->sites * groups);

    for (int draw = 0; draw < draws->count; draw++)
    {
        const uint16_t *labels = draw_labels(draws, draw);

        find_overlap(roster, draws, draw, overlap);
        for (size_t site = 0; site < (size_t)draws->sites; site++)
        {
            int group = overlap->of_draw[labels[site]].group;

            if (overlap->of_roster[group].group == labels[site])
                votes[site * groups + (size_t)group]++;
        }
    }
    return votes;
}

/* Numbers the sources by their events, and places them. */
static void name_sources(const Mixture *mixture, int count, Attribution *attributions)
{
    Brood *broods = NEW_ZEROED(Brood, count);
    Keyed *order = NEW(Keyed, count);
    int *numbers = NEW(int, count);

    for (int group = 0; group < count; group++)
        order[group] = (Keyed){0, (size_t)group};
    for (int i = 0; i < mixture->data.count; i++)
    {
        brood_add(&broods[attributions[i].source], mixture, i);
        /* Sources of equal size go by their first site, whatever the seed. */
        if (broods[attributions[i].source].sites == 1)
            order[attributions[i].source].key = 0.5 * i / mixture->data.count;
        order[attributions[i].source].key -= mixture->events->sites[i].count;
    }
    sort_keyed(order, (size_t)count);
    for (int rank = 0; rank < count; rank++)
        numbers[order[rank].index] = rank + 1;
    for (int i = 0; i < mixture->data.count; i++)
    {
        int group = attributions[i].source;

        attributions[i].at =
            mixture_point(mixture, brood_belief(broods[group], mixture->sigma).mean);
        attributions[i].source = numbers[group];
    }
    host_free(broods);
    host_free(order);
    host_free(numbers);
}

Attribution *mixture_sources(const Mixture *mixture)
{
    const Draws *draws = &mixture->draws;
    Attribution *attributions = NEW(Attribution, draws->sites);
    Overlap *overlap = NEW(Overlap, 1);
    Roster roster = {.sites = NEW(int, draws->sites)};

    fill_roster(&roster, draws, typical_draw(draws, &roster, overlap));

    uint16_t *votes = count_votes(draws, &roster, overlap);

    for (int site = 0; site < draws->sites; site++)
    {
        const uint16_t *tally = votes + (size_t)site * (size_t)roster.groups;
        int best = 0;

        for (int group = 1; group < roster.groups; group++)
            best = tally[group] > tally[best] ? group : best;
        attributions[site] = (Attribution){best, (double)tally[best] / draws->count, {0, 0}};
    }
    name_sources(mixture, roster.groups, attributions);
    host_free(votes);
    host_free(roster.sites);
    host_free(overlap);
    return attributions;
}
