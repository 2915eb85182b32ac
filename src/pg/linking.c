/*
 * Finds series among incidents, and calibrates the model for that.
 */
#include "pg/common/function.h"

#include "utils/array.h"
#include "utils/lsyscache.h"

#include "core/geometry/copies.h"
#include "core/geometry/ids.h"
#include "core/geometry/random.h"
#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/linkage/candidates.h"
#include "core/linkage/link_calibration.h"
#include "core/linkage/series_finder.h"
#include "core/linkage/similarity.h"
#include "pg/common/arguments.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/rows.h"
#include "pg/common/trait_reader.h"
#include "pg/link_json.h"

/* The rows of geoprof_calibrate_links so far. */
typedef struct
{
    ArrayBuildState *events;
    Particulars *series; /* each row's, as an id */
    size_t capacity;
    FmgrInfo series_output;
} SolvedCrimes;

SQL_FUNCTION(geoprof_similarity)
{
    static const char *const methods[] = {"jaccard", "taxonomic", NULL};
    bool taxonomic = arg_word(fcinfo, "method", methods, 0) == 1;
    TraitTable table = {0};

    read_traits(&table, DatumGetPointer(arg_datum(fcinfo, "a")), "a");
    read_traits(&table, DatumGetPointer(arg_datum(fcinfo, "b")), "b");
    return float_result(fcinfo, (taxonomic ? taxonomic_similarity : jaccard_similarity)(
                                    &table, trait_set(&table, 0), trait_set(&table, 1)));
}

/*
 * The events of an array, and their traits. False if none is usable. A pool is
 * large, so what is no longer needed goes at once, and Particulars.traits is left dangling.
 */
static bool read_incidents(Datum array, const char *name, TraitTable *traits, Events *events)
{
    ArrayType *plain = array ? DatumGetArrayTypeP(array) : NULL;

    if (!plain || !read_events(PointerGetDatum(plain), name, 0, events))
        return false;
    read_all_traits(traits, events->particulars, ArrayGetNItems(ARR_NDIM(plain), ARR_DIMS(plain)),
                    name);
    if (PointerGetDatum(plain) != array)
        pfree(plain);
    return true;
}

/*
 * Leaves one row of each incident, chosen by its series and traits so that the order of the rows
 * does not matter. Returns, by ordinal less one, the ordinal that stands for a copy, or else 0.
 */
static int *merge_copies(Events *events, const TraitTable *traits, int first_set,
                         const Particulars *series)
{
    int elements = traits->set_count - first_set;
    double *ranks = NEW(double, elements);

    for (int i = 0; i < elements; i++)
    {
        const char *name = id_of(series, i + 1);
        uint32 of_series = name ? (uint32)hash_with(0, name, strlen(name)) : PG_UINT32_MAX;

        ranks[i] = ldexp(of_series, 20) +
                   (double)(trait_set_hash(traits, trait_set(traits, first_set + i)) >> 44);
        host_tick_at((size_t)i);
    }

    int *originals = find_originals(events, ranks);
    int *stand_ins = NEW_ZEROED(int, elements);

    for (int i = 0; originals && i < events->count; i++)
    {
        if (originals[i] != i)
            stand_ins[events->items[i].ordinal - 1] = events->items[originals[i]].ordinal;
        host_tick_at((size_t)i);
    }
    drop_copies(events, originals);
    host_free(originals);
    host_free(ranks);
    return stand_ins;
}

SQL_FUNCTION(geoprof_candidates)
{
    int top = arg_count(fcinfo, "top", 50, 1, PG_INT32_MAX);
    Rows rows = rows_begin(fcinfo);
    TraitTable traits = {0};
    Events others;
    Events series;

    if (!read_incidents(arg_datum(fcinfo, "pool"), "pool", &traits, &others))
        return rows_result(&rows);

    host_free(merge_copies(&others, &traits, 0, NULL));

    int series_set = traits.set_count;

    if (!read_incidents(arg_datum(fcinfo, "events"), "events", &traits, &series))
        return rows_result(&rows);
    require_srid(&series.frame, others.frame.srid, "pool");
    host_free(merge_copies(&series, &traits, series_set, NULL));

    LinkModel model = default_link_model(&others, traits.key_count);

    arg_link_model(fcinfo, &traits, &model);
    drop_members(&others, series_set, &series, traits.set_count - series_set);

    Pool pool = pool_of((IncidentList[]){{&others, 0}, {&series, series_set}}, 2, &traits);
    int count = 0;

    events_free(&others);

    const LinkCandidate *found = find_candidates(&pool, series_set, &model, top, &count);

    for (const LinkCandidate *candidate = found; candidate < found + count; candidate++)
    {
        row_element(&rows, others.particulars, candidate->ordinal);
        row_int(&rows, candidate->rank);
        row_float(&rows, candidate->evidence);
        row_float(&rows, candidate->distance);
        row_float(&rows, candidate->days);
        row_float(&rows, candidate->similarity);
        row_end(&rows);
    }
    return rows_result(&rows);
}

SQL_FUNCTION(geoprof_link)
{
    double threshold = arg_number(fcinfo, "threshold", NAN, -1e6, 1e6);
    Rows rows = rows_begin(fcinfo);
    TraitTable traits = {0};
    Events events;

    if (!read_incidents(arg_datum(fcinfo, "events"), "events", &traits, &events))
        return rows_result(&rows);
    events_note_strays(&events);

    const int *stand_ins = merge_copies(&events, &traits, 0, NULL);
    LinkModel model = default_link_model(&events, traits.key_count);

    arg_link_model(fcinfo, &traits, &model);

    Pool pool = pool_of(&(IncidentList){&events, 0}, 1, &traits);

    events_free(&events);

    const ProposedLink *links = find_series(&pool, events.particulars, &model, threshold);

    for (int i = 0; i < traits.set_count; i++)
    {
        const ProposedLink *link = &links[links[i].usable || !stand_ins[i] ? i : stand_ins[i] - 1];
        int first = link->first;
        const char *id = first > 0 ? id_of(events.particulars, first) : NULL;

        if (!link->usable)
            continue;
        row_element(&rows, events.particulars, i + 1);
        row_text(&rows, id || first == 0 ? id : psprintf("%d", first));
        row_float(&rows, (double)link->evidence);
        row_end(&rows);
    }
    return rows_result(&rows);
}

static SolvedCrimes *first_state(FunctionCallInfo fcinfo, MemoryContext memory)
{
    SolvedCrimes *state = MemoryContextAllocZero(memory, sizeof *state);
    Oid output = InvalidOid;
    bool varlena = false;

    state->events = initArrayResult(get_fn_expr_argtype(fcinfo->flinfo, 1), memory, false);
    getTypeOutputInfo(get_fn_expr_argtype(fcinfo->flinfo, 2), &output, &varlena);
    fmgr_info_cxt(output, &state->series_output, memory);
    return state;
}

SQL_FUNCTION(geoprof_calibrate_links_add)
{
    MemoryContext memory = NULL;

    if (!AggCheckCallContext(fcinfo, &memory))
        host_fail(FAULT_ARGUMENT, NULL,
                  "geoprof_calibrate_links_add works only inside its aggregate");

    SolvedCrimes *state =
        PG_ARGISNULL(0) ? first_state(fcinfo, memory) : (SolvedCrimes *)PG_GETARG_POINTER(0);
    int count = state->events->nelems;

    if (count == MAX_EVENTS)
        host_fail(FAULT_LIMIT, "Calibrate on a sample of the series.",
                  "geoprof_calibrate_links is past the limit of 10 million events");

    const char *series =
        PG_ARGISNULL(2) ? NULL : OutputFunctionCall(&state->series_output, PG_GETARG_DATUM(2));
    MemoryContext row_memory = MemoryContextSwitchTo(memory);

    GROW(state->series, state->capacity, count + 1);
    state->series[count] = (Particulars){.id = series ? pstrdup(series) : NULL};
    MemoryContextSwitchTo(row_memory);
    accumArrayResult(state->events, PG_GETARG_DATUM(1), PG_ARGISNULL(1),
                     state->events->element_type, memory);
    PG_RETURN_POINTER(state);
}

SQL_FUNCTION(geoprof_calibrate_links_final)
{
    const SolvedCrimes *state = PG_ARGISNULL(0) ? NULL : (SolvedCrimes *)PG_GETARG_POINTER(0);
    TraitTable traits = {0};
    Events events;

    if (!state || !read_incidents(makeMdArrayResult(state->events, 1, &state->events->nelems,
                                                    (int[]){1}, CurrentMemoryContext, false),
                                  "events", &traits, &events))
        PG_RETURN_NULL();
    host_free(merge_copies(&events, &traits, 0, state->series));

    const int *series = first_with_id(state->series, traits.set_count);
    LinkModel model = default_link_model(&events, traits.key_count);
    Pool pool = pool_of(&(IncidentList){&events, 0}, 1, &traits);

    if (!calibrate_links(&pool, series, &model))
        PG_RETURN_NULL();
    return link_model_as_jsonb(&model, &traits);
}
