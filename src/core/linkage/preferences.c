/*
 * A preference is a posterior mean under a gamma prior: (chosen + a) / (expected + a). The prior's
 * strength `a` is learnt for each key, so a key that the sites share no more than chance would have
 * it counts for little. A trait's prior mean is the preference for the level above it, or at the
 * top level for its words, so that a series of "corner shop" and "betting shop" lifts "pawn shop".
 */
#include "core/linkage/preferences.h"

#include <string.h>

#include "core/geometry/point.h"
#include "core/host/host.h"
#include "core/linkage/learning.h"

enum
{
    STRENGTHS = 5,
    MAX_WORDS = 8
};

/* The part of an expected share that ignores the forecast, which is itself uncertain. */
#define LISTED_PART 0.2

/* A trait's own count gives way to its prior mean this many times more than a word's does. */
#define TRAIT_STRENGTH 5.0

/* Of the preferences under a key. The strength of a gamma prior with mean 1 is 1 over this. */
static const double variances[STRENGTHS] = {3, 1.8, 0.8, 0.15, 0.02};
static const double variance_prior[STRENGTHS] = {6, 10, 2, 0.5, 0.5};

typedef struct
{
    const TraitTable *table;
    TraitTotals totals;
    double *strengths; /* by key */
    TraitTable words;  /* a set for each node of `table`, under keys of the same names */
    double *chosen_words, *expected_words;
} PreferenceFit;

static int key_node(const TraitTable *table, int node)
{
    return table->keys[table->nodes[node].key];
}

static double share_in(const TraitTable *table, const double *totals, int node)
{
    return totals[node] > 0 ? totals[node] / totals[key_node(table, node)] : 0;
}

/* How many sites would have a trait if the series had no preference. */
static double expected_sites(const PreferenceFit *fit, int node)
{
    int key = key_node(fit->table, node);
    double listed = fit->totals.reached[key] > 0 ? LISTED_PART : 1;

    return fit->totals.chosen[key] *
           (listed * share_in(fit->table, fit->totals.listed, node) +
            (1 - listed) * share_in(fit->table, fit->totals.reached, node));
}

/* From the negative binomial chance of each count. */
static double *learn_strengths(const TraitTable *table, TraitTotals totals)
{
    double *logs = NEW_ZEROED(double, table->key_count *STRENGTHS);
    double *learnt = NEW(double, table->key_count);

    for (int node = 0; node < table->node_count; node++)
    {
        double chosen = totals.chosen[node];
        double expected =
            totals.chosen[key_node(table, node)] * share_in(table, totals.listed, node);

        for (int i = 0; i < STRENGTHS && table->nodes[node].depth == 1 && expected > 0; i++)
        {
            double a = 1 / variances[i];

            logs[table->nodes[node].key * STRENGTHS + i] += exactly_summable(
                lgamma(chosen + a) - lgamma(a) + a * log(a) - (chosen + a) * log(expected + a));
        }
        host_tick();
    }
    for (int key = 0; key < table->key_count; key++)
        learnt[key] = 1 / grid_posterior_mean(logs + (ptrdiff_t)key * STRENGTHS, variances,
                                              variance_prior, STRENGTHS);
    return learnt;
}

static void add_words(TraitTable *words, const char *key, const char *name)
{
    const char *const breaks = " \t\n/,&()_-";
    int parent = trait_node(words, NO_TRAIT_NODE, key, strlen(key));

    for (int count = 0; count < MAX_WORDS && *(name += strspn(name, breaks)); count++)
    {
        size_t length = strcspn(name, breaks);

        trait_add(words, trait_node(words, parent, name, length));
        name += length;
    }
}

static void count_words(PreferenceFit *fit)
{
    const TraitTable *table = fit->table;

    for (const TraitNode *node = table->nodes; node < table->nodes + table->node_count; node++)
    {
        if (node->depth == 1)
            add_words(&fit->words, table->nodes[node->parent].name, node->name);
        trait_set_close(&fit->words);
        host_tick();
    }
    fit->chosen_words = NEW_ZEROED(double, fit->words.node_count);
    fit->expected_words = NEW_ZEROED(double, fit->words.node_count);
    for (int node = 0; node < table->node_count; node++)
    {
        TraitSet set = trait_set(&fit->words, node);

        for (const TraitEntry *word = set.first; word < set.end; word++)
        {
            fit->chosen_words[word->node] += fit->totals.chosen[node];
            fit->expected_words[word->node] += exactly_summable(expected_sites(fit, node));
        }
        host_tick();
    }
}

static double log_preference_for_words(const PreferenceFit *fit, int node, double strength)
{
    TraitSet set = trait_set(&fit->words, node);
    double total = 0;

    if (set.first == set.end)
        return 0;
    for (const TraitEntry *word = set.first + 1; word < set.end; word++)
        total += log((fit->chosen_words[word->node] + strength) /
                     (fit->expected_words[word->node] + strength));
    return total / set.first->paths;
}

/* A place without the trait loses if the sites have it, but a shared absence gains nothing. */
static void weigh_absences(const PreferenceFit *fit, double *preferences)
{
    const TraitTable *table = fit->table;
    double *chosen = NEW_ZEROED(double, table->key_count);
    double *expected = NEW_ZEROED(double, table->key_count);

    for (int node = 0; node < table->node_count; node++)
    {
        if (table->nodes[node].depth == 1)
        {
            chosen[table->nodes[node].key] += fit->totals.chosen[node];
            expected[table->nodes[node].key] += exactly_summable(expected_sites(fit, node));
        }
        host_tick_at((size_t)node);
    }
    for (int key = 0; key < table->key_count; key++)
    {
        double known = fit->totals.chosen[table->keys[key]] + fit->strengths[key];

        preferences[table->keys[key]] =
            lesser(log((known - chosen[key]) / (known - expected[key])), 0);
    }
}

double *log_preferences(const TraitTable *table, TraitTotals totals)
{
    PreferenceFit fit = {
        .table = table, .totals = totals, .strengths = learn_strengths(table, totals)};
    double *preferences = NEW_ZEROED(double, table->node_count);

    count_words(&fit);
    /* A node is made after its parent. */
    for (int node = 0; node < table->node_count; node++)
    {
        const TraitNode *trait = &table->nodes[node];
        double strength = fit.strengths[trait->key];

        host_tick();
        if (trait->depth == 0)
            continue;

        double prior = exp(trait->depth == 1 ? log_preference_for_words(&fit, node, strength)
                                             : preferences[trait->parent]);

        preferences[node] = log((totals.chosen[node] + TRAIT_STRENGTH * strength * prior) /
                                (expected_sites(&fit, node) + TRAIT_STRENGTH * strength));
    }
    weigh_absences(&fit, preferences);
    return preferences;
}

double log_preference_for(const double *preferences, TraitSet place)
{
    double total = 0;

    for (const TraitEntry *key = place.first; key < place.end; key = next_key(key))
    {
        total += key->paths == 0 ? preferences[key->node] : 0;
        for (const TraitEntry *entry = key + 1; entry < next_key(key); entry++)
            total += entry->ends ? preferences[entry->node] / key->paths : 0;
    }
    return total;
}
