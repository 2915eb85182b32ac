/*
 * Ranks people by a model's scores at their addresses, with no grid.
 *
 *     mark_unheld_addresses(&book, events);
 *     score_addresses(&book, &fit);
 *     People people = rank_people(&book);
 */
#ifndef GEOPROF_SUSPECTS_H
#define GEOPROF_SUSPECTS_H

#include "core/models/model.h"

typedef enum
{
    ADDRESS_COUNTS,
    ADDRESS_UNPLACED, /* no geometry, or a failed geocode */
    ADDRESS_WEIGHTLESS,
    ADDRESS_UNHELD /* at no time during the series */
} AddressState;

typedef struct
{
    Point at; /* unwrapped; NaN if it is unplaced */
    double weight;
    AddressState state;
    double log_density; /* the model's own score; NaN if it is unplaced */
    double log_score;   /* the same, but with journeys over the density of offenders' homes */
    int next;           /* the same person's next address, in the order given; -1 after the last */
} Address;

/* An address for each element of the user's array, so that index + 1 is the ordinal. */
typedef struct
{
    Address *items;
    int count;
    const Particulars *particulars;
} AddressBook;

typedef struct
{
    int first;    /* address */
    int best;     /* address: the best that counts, or with none that counts the first placed one */
    int rank;     /* from 1; ties share the first of their ranks */
    double score; /* relative to the first person's; NaN if no address counts */
} Person;

/* Best first. Ties keep their order. */
typedef struct
{
    Person *items;
    int count;
} People;

/* Fails on an address, or an event that is compared with one, whose times are reversed. */
void mark_unheld_addresses(AddressBook *book, const Events *events);

/* Sets both scores of every placed address. */
void score_addresses(AddressBook *book, const Fit *fit);

/* Goes by `log_score`, and sets `next`. An element with no place, id or label is nobody. */
People rank_people(AddressBook *book);

/* For the best address of each of the first `count` people; NaN where none counts. */
double *people_search_areas(const AddressBook *book, const People *people, int count,
                            const Fit *fit);

/* The same for the straight line to the nearest site; NaN where they have no placed address. */
double *people_distances(const AddressBook *book, const People *people, int count,
                         const Events *events);

#endif
