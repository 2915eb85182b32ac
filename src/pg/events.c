/*
 * Makes a geoprof_event or a geoprof_place. Each field comes from the argument of its name.
 */
#include "pg/common/function.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "core/host/host.h"
#include "pg/common/arguments.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"
#include "pg/common/rows.h"
#include "pg/common/times.h"

/* What stays the same from one row of a query to the next. */
typedef struct
{
    TupleDesc fields;
    int positions[MAX_COLUMNS]; /* of each field's argument; a cast has only the first */
    bool geography;
    Oid id_type;
    FmgrInfo id_output;
} Constructor;

enum
{
    FIELD_GEOM,
    FIELD_ID
};

static Constructor *constructor_of(FunctionCallInfo fcinfo)
{
    FmgrInfo *function = fcinfo->flinfo;

    if (function->fn_extra)
        return function->fn_extra;

    MemoryContext caller = MemoryContextSwitchTo(function->fn_mcxt);
    Constructor *made = palloc0(sizeof *made);
    Oid *types = NULL;
    int count = 0;

    made->fields =
        lookup_rowtype_tupdesc_copy(get_func_signature(function->fn_oid, &types, &count), -1);
    made->geography = types[FIELD_GEOM] == postgis_type("geography");
    for (int i = 0; i < made->fields->natts; i++)
        made->positions[i] = arg_position(fcinfo, NameStr(TupleDescAttr(made->fields, i)->attname));
    if (made->positions[FIELD_ID] != NO_ARGUMENT)
    {
        Oid output = InvalidOid;
        bool is_varlena = false;

        made->id_type = getBaseType(get_fn_expr_argtype(function, made->positions[FIELD_ID]));
        getTypeOutputInfo(made->id_type, &output, &is_varlena);
        fmgr_info(output, &made->id_output);
    }
    MemoryContextSwitchTo(caller);
    return function->fn_extra = made;
}

/* As a cast to text would give it, so that results join to the user's own key. */
static Datum id_text(Constructor *constructor, Datum id)
{
    if (constructor->id_type == TEXTOID || constructor->id_type == VARCHAROID)
        return id;
    if (constructor->id_type == BPCHAROID)
        return DirectFunctionCall1(rtrim1, id);
    return CStringGetTextDatum(OutputFunctionCall(&constructor->id_output, id));
}

static NullableDatum field_value(FunctionCallInfo fcinfo, Constructor *constructor, int index)
{
    Form_pg_attribute field = TupleDescAttr(constructor->fields, index);
    int position = constructor->positions[index];

    /* The only number is the weight. */
    if (position == NO_ARGUMENT)
        return (NullableDatum){Float8GetDatum(1), field->atttypid != FLOAT8OID};

    NullableDatum given = fcinfo->args[position];

    if (given.isnull)
        return given;
    if (field->atttypid == TIMESTAMPOID)
        return arg_time(fcinfo, NameStr(field->attname));
    if (index == FIELD_ID)
        given.value = id_text(constructor, given.value);
    if (index == FIELD_GEOM && constructor->geography)
        given.value = geometry_from_geography(given.value);
    return given;
}

SQL_FUNCTION(geoprof_construct)
{
    Constructor *constructor = constructor_of(fcinfo);
    Datum values[MAX_COLUMNS];
    bool nulls[MAX_COLUMNS];

    host_tick(); /* PostgreSQL casts a whole array without a look for a cancel */
    for (int i = 0; i < constructor->fields->natts; i++)
    {
        NullableDatum field = field_value(fcinfo, constructor, i);

        values[i] = field.value;
        nulls[i] = field.isnull;
    }
    return HeapTupleGetDatum(heap_form_tuple(constructor->fields, values, nulls));
}
