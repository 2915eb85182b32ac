#include "pg/common/postgis.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

/* Counts changes to functions and schemas, after any of which PostGIS may be elsewhere. */
static uint64 generation;

static void note_change(Datum argument, int cache, uint32 hash)
{
    (void)argument;
    (void)cache;
    (void)hash;
    generation++;
}

uint64 postgis_generation(void)
{
    if (generation == 0)
    {
        CacheRegisterSyscacheCallback(PROCOID, note_change, 0);
        CacheRegisterSyscacheCallback(NAMESPACEOID, note_change, 0);
        generation = 1;
    }
    return generation;
}

static Oid find_schema(void)
{
    Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
    ScanKeyData key;

    ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
                CStringGetDatum("postgis"));

    SysScanDesc scan = systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &key);
    HeapTuple row = systable_getnext(scan);
    Oid schema = row ? ((Form_pg_extension)GETSTRUCT(row))->extnamespace : InvalidOid;

    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return schema;
}

Oid postgis_schema(void)
{
    static uint64 found_at;
    static Oid schema;
    uint64 now = postgis_generation();

    if (found_at != now)
        schema = find_schema();
    found_at = now;
    return schema;
}

static Oid type_in(const char *name, Oid schema)
{
    return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
                           ObjectIdGetDatum(schema));
}

Oid postgis_type(const char *name)
{
    Oid built_in = type_in(name, PG_CATALOG_NAMESPACE);

    return OidIsValid(built_in) ? built_in : type_in(name, postgis_schema());
}

static bool belongs_to_postgis(Oid function)
{
    Oid extension = getExtensionOfObject(ProcedureRelationId, function);

    return OidIsValid(extension) && (extension == get_extension_oid("postgis", true) ||
                                     extension == get_extension_oid("postgis_raster", true));
}

static void look_up(PostgisFunction *function)
{
    uint64 now = postgis_generation();
    Oid types[POSTGIS_MAX_ARGUMENTS];
    int count = 0;

    for (; count < POSTGIS_MAX_ARGUMENTS && function->types[count]; count++)
        types[count] = postgis_type(function->types[count]);

    Oid found = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(function->name),
                                PointerGetDatum(buildoidvector(types, count)),
                                ObjectIdGetDatum(postgis_schema()));

    if (!OidIsValid(found) || !belongs_to_postgis(found))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
                errmsg("PostGIS has no function %s", function->name),
                errhint("geoprof needs PostGIS 3.3 or later."));
    fmgr_info_cxt(found, &function->info, TopMemoryContext);
    function->generation = now;
}

Datum postgis_call(PostgisFunction *function, const Datum *arguments)
{
    LOCAL_FCINFO(call, POSTGIS_MAX_ARGUMENTS);

    if (function->generation != postgis_generation())
        look_up(function);

    /* A copy, so that whatever the function caches goes with the caller's memory. */
    FmgrInfo info = function->info;

    info.fn_mcxt = CurrentMemoryContext;
    InitFunctionCallInfoData(*call, &info, info.fn_nargs, InvalidOid, NULL, NULL);
    for (int i = 0; i < info.fn_nargs; i++)
        call->args[i] = (NullableDatum){arguments[i], false};

    Datum result = FunctionCallInvoke(call);

    /* An interrupted PostGIS function may return NULL, or part of its answer, and raise nothing. */
    CHECK_FOR_INTERRUPTS();
    if (call->isnull)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("PostGIS's %s gave no result", function->name),
                errhint("A geometry or raster among the arguments may be damaged."));
    return result;
}
