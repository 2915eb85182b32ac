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
    WITNESSES = 128,
    LIKENESS_POWER = 8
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
    const uint16_t *labels = draws->items[draw].labels;

    roster->groups = draws->items[draw].count;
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
    const uint16_t *labels = draws->items[draw].labels;
    int counts[MAX_SOURCES];

    memset(counts, 0, (size_t)draws->items[draw].count * sizeof *counts);
    memset(overlap->of_draw, 0, (size_t)draws->items[draw].count * sizeof(Match));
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

/* What the draws say of the roster's groups. */
typedef struct
{
    uint16_t *votes;   /* for each site and group, the draws that put the site in its match */
    Component *places; /* for each group, the mean of its matches */
} Tally;

/* A match with many other sites is another source as well, and says little of this one's place. */
static void tally_places(Tally *tally, const Roster *roster, const Draw *draw, int sites,
                         const Overlap *overlap)
{
    int sizes[MAX_SOURCES];

    memset(sizes, 0, (size_t)draw->count * sizeof *sizes);
    for (int site = 0; site < sites; site++)
        sizes[draw->labels[site]]++;
    for (int group = 0; group < roster->groups; group++)
    {
        Match match = overlap->of_roster[group];
        int size = roster->starts[group + 1] - roster->starts[group];

        if (size == 0)
            continue;

        double jaccard = (double)match.shared / (size + sizes[match.group] - match.shared);

        tally->places[group] =
            components_merged(tally->places[group], (Component){draw->components[match.group].mean,
                                                                0, pow(jaccard, LIKENESS_POWER)});
    }
}

static Tally tally_draws(const Draws *draws, const Roster *roster, Overlap *overlap)
{
    size_t groups = (size_t)roster->groups;
    Tally tally = {NEW_ZEROED(uint16_t, (size_t)draws->sites * groups),
                   NEW_ZEROED(Component, groups)};

    for (int draw = 0; draw < draws->count; draw++)
    {
        const uint16_t *labels = draws->items[draw].labels;

        find_overlap(roster, draws, draw, overlap);
        tally_places(&tally, roster, &draws->items[draw], draws->sites, overlap);
        for (size_t site = 0; site < (size_t)draws->sites; site++)
        {
            int group = overlap->of_draw[labels[site]].group;

            if (overlap->of_roster[group].group == labels[site])
                tally.votes[site * groups + (size_t)group]++;
        }
    }
    return tally;
}

/* Numbers the sources by their weight. Those of equal weight go by their first site. */
static void number_sources(const Events *events, int groups, Attribution *attributions)
{
    Keyed *order = NEW(Keyed, groups);
    int *positions = NEW_ZEROED(int, groups); /* in `order`, from 1; later, the numbers */
    size_t count = 0;

    for (int i = 0; i < events->site_count; i++)
    {
        int group = attributions[i].source;

        if (positions[group] == 0)
        {
            order[count++] = (Keyed){0, (size_t)group};
            positions[group] = (int)count;
        }
        order[positions[group] - 1].key -= events->sites[i].weight;
    }
    sort_keyed(order, count);
    for (size_t rank = 0; rank < count; rank++)
        positions[order[rank].index] = (int)rank + 1;
    for (int i = 0; i < events->site_count; i++)
        attributions[i].source = positions[attributions[i].source];
    host_free(positions);
    host_free(order);
}

Attribution *mixture_sources(const Mixture *mixture)
{
    const Draws *draws = &mixture->draws;
    Attribution *attributions = NEW(Attribution, draws->sites);
    Overlap *overlap = NEW(Overlap, 1);
    Roster roster = {.sites = NEW(int, draws->sites)};

    fill_roster(&roster, draws, typical_draw(draws, &roster, overlap));

    Tally tally = tally_draws(draws, &roster, overlap);

    for (int site = 0; site < draws->sites; site++)
    {
        const uint16_t *votes = tally.votes + (size_t)site * (size_t)roster.groups;
        int best = 0;

        for (int group = 1; group < roster.groups; group++)
            best = votes[group] > votes[best] ? group : best;
        attributions[site] = (Attribution){best, (double)votes[best] / draws->count,
                                           mixture_point(mixture, tally.places[best].mean)};
    }
    number_sources(mixture->events, roster.groups, attributions);
    host_free(tally.places);
    host_free(tally.votes);
    host_free(roster.sites);
    host_free(overlap);
    return attributions;
}
