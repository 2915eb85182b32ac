/*
 * The people of a report, in the order of geoprof_suspects, each with all their addresses and where
 * those lie on the report's map.
 */
#ifndef GEOPROF_CASE_PEOPLE_H
#define GEOPROF_CASE_PEOPLE_H

#include "core/studies/search_map.h"
#include "core/studies/suspects.h"

enum
{
    MAX_MEASURED_ADDRESSES = 2000
};

typedef struct
{
    int ordinal;
    const Particulars *particulars;
    AddressState state;
    Point at; /* in the map's frame */
    int zone; /* SEARCH_ZONES if it is in none */
    /* Only for the first MAX_MEASURED_ADDRESSES. */
    double search_area; /* NaN for a score of 0, or where a map has none */
    double distance;    /* to the nearest site; NaN if there is no telling */
} CaseAddress;

typedef struct
{
    int rank;
    double score;                 /* over the first person's; NaN if no address counts */
    const CaseAddress *addresses; /* best first, and those that do not count last */
    size_t address_count;
} CasePerson;

typedef struct
{
    CasePerson *people; /* best first */
    size_t count;
    CaseAddress *addresses; /* person by person */
    size_t address_count;
    size_t within[SEARCH_ZONES]; /* people with an address that counts in each zone */
    bool unbounded;              /* search areas are the model's own, and no map's */
} CasePeople;

static inline bool address_counts(const CaseAddress *address)
{
    return address->state == ADDRESS_COUNTS;
}

/*
 * The book must have particulars. Without a fit, or for a huge series, a map scores the addresses,
 * and those beyond it follow, nearest first. `events` may be NULL.
 */
CasePeople rank_case_people(AddressBook *book, const Fit *fit, const Events *events,
                            const SearchMap *map);

#endif
