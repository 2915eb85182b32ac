#include "pg/common/raster_reader.h"

#include "access/detoast.h"
#include "nodes/primnodes.h"
#include "utils/memutils.h"

#include "core/host/host.h"
#include "core/readers/raster.h"
#include "pg/common/arguments.h"
#include "pg/common/crs.h"
#include "pg/common/function.h"
#include "pg/common/memory.h"
#include "pg/common/postgis.h"

enum
{
    /* A join may come back to each of several stored surfaces in turn. */
    CACHED_SURFACES = 32,
    CACHED_CELLS = 4000000
};

/*
 * A raster is known again by its bytes as they arrive: the toast pointer of a stored one, the whole
 * of any other. Its address says nothing, since the next row's raster often takes the same one.
 */
typedef struct
{
    Ranking ranking; /* first, so that a ranking leads back to its entry */
    Surface surface;
    MemoryContext memory; /* holds all of the entry */
    struct varlena *key;
} Entry;

typedef struct
{
    bool fixed; /* the surface is a constant of the query */
    int count;
    Entry *entries[CACHED_SURFACES]; /* newest first */
} Cache;

static PostgisFunction as_wkb = {.name = "st_aswkb", .types = {"raster", "bool"}};

Surface surface_from_raster(Datum raster, const char *name)
{
    keep_memory_warm(toast_raw_datum_size(raster));

    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof raster", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    Datum result = POSTGIS_CALL(as_wkb, raster, BoolGetDatum(false));

    MemoryContextSwitchTo(caller);

    bytea *wkb = DatumGetByteaPP(result);
    Surface surface =
        raster_read((const uint8_t *)VARDATA_ANY(wkb), VARSIZE_ANY_EXHDR(wkb), name, crs_for_srid);

    MemoryContextDelete(scratch);
    return surface;
}

bool arg_surface(FunctionCallInfo fcinfo, Surface *surface)
{
    if (arg_missing(fcinfo, "surface"))
        return false;
    *surface = surface_from_raster(arg_datum(fcinfo, "surface"), "surface");
    return true;
}

static Cache *cache_of(FmgrInfo *function)
{
    if (!function->fn_extra)
    {
        Cache *cache = MemoryContextAllocZero(function->fn_mcxt, sizeof(Cache));
        const FuncExpr *call = (FuncExpr *)function->fn_expr;

        cache->fixed = call && IsA(call, FuncExpr) && IsA(linitial(call->args), Const);
        function->fn_extra = cache;
    }
    return function->fn_extra;
}

static bool same_bytes(const struct varlena *one, const struct varlena *other)
{
    return VARSIZE_ANY(one) == VARSIZE_ANY(other) && memcmp(one, other, VARSIZE_ANY(one)) == 0;
}

/* Leaves room for one more entry. Only small keys stay, since each may be compared on every row. */
static void make_room(Cache *cache)
{
    size_t cells = 0;
    int kept = 0;

    for (int i = 0; i < cache->count; i++)
    {
        Entry *entry = cache->entries[i];

        cells += grid_cells(&entry->surface.grid);
        if (kept < CACHED_SURFACES - 1 && cells <= CACHED_CELLS &&
            VARSIZE_ANY(entry->key) <= BLCKSZ)
            cache->entries[kept++] = entry;
        else
            MemoryContextDelete(entry->memory);
    }
    cache->count = kept;
}

/* In a child of the current memory, so that an error on the way leaves nothing behind. */
static Entry *new_entry(const struct varlena *raster)
{
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof surface", ALLOCSET_SMALL_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(memory);
    Entry *entry = NEW(Entry, 1);

    entry->memory = memory;
    entry->surface = surface_from_raster(PointerGetDatum(raster), "surface");
    entry->ranking = ranking_new(&entry->surface);
    entry->key = host_allocate(VARSIZE_ANY(raster), 1);
    host_copy(entry->key, raster, VARSIZE_ANY(raster));
    MemoryContextSwitchTo(caller);
    return entry;
}

Ranking *arg_cached_ranking(FunctionCallInfo fcinfo)
{
    struct varlena *raster = (struct varlena *)DatumGetPointer(arg_datum(fcinfo, "surface"));

    if (!raster)
        return NULL;

    Cache *cache = cache_of(fcinfo->flinfo);

    if (VARATT_IS_EXTERNAL_NON_EXPANDED(raster) && !VARATT_IS_EXTERNAL_ONDISK(raster))
        raster = detoast_external_attr(raster); /* an indirect pointer is an address too */
    for (int i = 0; i < cache->count; i++)
        if (cache->fixed || same_bytes(cache->entries[i]->key, raster))
            return &cache->entries[i]->ranking;
    make_room(cache);

    Entry *entry = new_entry(raster);

    MemoryContextSetParent(entry->memory, fcinfo->flinfo->fn_mcxt);
    for (int i = cache->count++; i > 0; i--)
        cache->entries[i] = cache->entries[i - 1];
    cache->entries[0] = entry;
    return &entry->ranking;
}

SearchEffort cached_search(Ranking *ranking, double score)
{
    MemoryContext caller = MemoryContextSwitchTo(((Entry *)ranking)->memory);
    SearchEffort search = ranking_search(ranking, score);

    MemoryContextSwitchTo(caller);
    return search;
}

/* A database at version 0.1.0 asks this planner support function until it is updated. */
SQL_FUNCTION(geoprof_fixed_surface)
{
    (void)fcinfo;
    PG_RETURN_POINTER(NULL);
}
