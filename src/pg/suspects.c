#include "pg/common/function.h"

#include "core/models/bayes.h"
#include "pg/common/address_reader.h"
#include "pg/common/arguments.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"

enum
{
    AHEAD = 8
};

/* Rows come by rank, so waiting for each one's text would take longer than all the scoring. */
static const Person *fetch_person(const People *people, int index, const Particulars *all,
                                  const Datum *geometries)
{
    int soon = people->items[Min(index + AHEAD, people->count - 1)].best;
    int later = people->items[Min(index + 2 * AHEAD, people->count - 1)].best;

    __builtin_prefetch(&all[later]);
    __builtin_prefetch(&geometries[later]);
    __builtin_prefetch(all[soon].id);
    __builtin_prefetch(all[soon].label);
    __builtin_prefetch(DatumGetPointer(geometries[soon]));
    return &people->items[index];
}

SQL_FUNCTION(geoprof_suspects)
{
    Rows rows = rows_begin(fcinfo);
    Model model = arg_missing(fcinfo, "model") ? bayes_model(&default_model) : arg_model(fcinfo);
    ArrayCursor places = arg_cursor(fcinfo, "places");
    ModelRequest request;
    Datum *geometries = NULL;
    Fit fit;

    if (places.count == 0 || !arg_request(fcinfo, model, &request) ||
        !model_fit(request.model, &request.events, &fit))
        return rows_result(&rows);
    events_note_apart(&request.events);

    AddressBook book = read_addresses(&places, &request.events, &geometries);

    score_addresses(&book, &fit);

    People people = rank_people(&book);
    const double *areas = people_search_areas(&book, &people, people.count, &fit);
    const double *distances = people_distances(&book, &people, people.count, &request.events);

    for (int i = 0; i < people.count; i++)
    {
        const Person *person = fetch_person(&people, i, book.particulars, geometries);

        row_text(&rows, book.particulars[person->best].id);
        row_int(&rows, person->rank);
        row_text(&rows, book.particulars[person->best].label);
        row_float(&rows, person->score);
        row_float(&rows, areas[i]);
        row_float(&rows, distances[i]);
        row_datum(&rows, geometries[person->best]);
        row_int(&rows, person->best + 1);
        row_end(&rows);
    }
    return rows_result(&rows);
}
