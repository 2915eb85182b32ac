#include "pg/refresh/expression.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "core/host/host.h"
#include "pg/common/postgis.h"

#define MODEL_HINT "Give an expression such as geoprof_surface($1, b => 500, weights => $2)."

enum
{
    GEOMETRIES_PARAMETER = 1,
    EVENTS_PARAMETER = 4
};

typedef struct
{
    Oid schema, geometries_type;
    bool uses_events, gives_in_order, gives_otherwise;
} ExpressionSurvey;

static bool calls_geoprof(const Node *node, Oid schema, const char *prefix)
{
    if (!IsA(node, FuncExpr))
        return false;

    Oid function = ((const FuncExpr *)node)->funcid;

    return get_func_namespace(function) == schema &&
           strncmp(get_func_name(function), prefix, strlen(prefix)) == 0;
}

static bool is_parameter(const Node *node, int number)
{
    const Param *parameter = (const Param *)node;

    return IsA(node, Param) && parameter->paramkind == PARAM_EXTERN && parameter->paramid == number;
}

static void survey_arguments(const List *arguments, ExpressionSurvey *survey)
{
    for (int i = 0; i < list_length(arguments); i++)
    {
        Node *argument = list_nth(arguments, i);

        if (IsA(argument, NamedArgExpr))
            argument = (Node *)((NamedArgExpr *)argument)->arg;
        argument = strip_implicit_coercions(argument);
        if (is_parameter(argument, GEOMETRIES_PARAMETER))
            survey->gives_in_order = true;
        else if (exprType(argument) == survey->geometries_type &&
                 !calls_geoprof(argument, survey->schema, "geoprof_clean"))
            survey->gives_otherwise = true;
    }
}

static bool survey_node(Node *node, void *context)
{
    ExpressionSurvey *survey = context;

    if (node == NULL)
        return false;
    if (IsA(node, Query))
        return query_tree_walker((Query *)node, survey_node, survey, 0);
    survey->uses_events |= is_parameter(node, EVENTS_PARAMETER);
    if (calls_geoprof(node, survey->schema, "geoprof_"))
        survey_arguments(((const FuncExpr *)node)->args, survey);
    return expression_tree_walker(node, survey_node, survey);
}

ModelExpression expression_prepare(const char *model, Oid schema, Oid series_type)
{
    ExpressionSurvey survey = {.schema = schema,
                               .geometries_type = get_array_type(postgis_type("geometry"))};

    /* Other functions take a model as JSON, and no SQL begins so. */
    if (model[strspn(model, " \t\r\n")] == '{')
        host_fail(FAULT_ARGUMENT, "Name the function that draws the map, as in geoprof_bayes($4).",
                  "model is an SQL expression here, not JSON");

    /* A job keeps running between installing the library and ALTER EXTENSION, which adds this. */
    Oid events_type = get_array_type(GetSysCacheOid2(
        TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("geoprof_event"), ObjectIdGetDatum(schema)));
    SPIPlanPtr plan = statement_prepare(
        psprintf("SELECT (\n%s\n)", model), EVENTS_PARAMETER - !OidIsValid(events_type),
        (Oid[]){survey.geometries_type, FLOAT8ARRAYOID, series_type, events_type});
    const CachedPlanSource *select = statement_single_select(plan);

    if (select == NULL || select->resultDesc->natts != 1)
        host_fail(FAULT_ARGUMENT, MODEL_HINT, "model must be one expression");

    Oid type = getBaseType(TupleDescAttr(select->resultDesc, 0)->atttypid);

    if (type != postgis_type("raster"))
        host_fail(FAULT_ARGUMENT, MODEL_HINT, "model gives %s, not a raster", format_type_be(type));
    survey_node(linitial(select->query_list), &survey);
    return (ModelExpression){plan, survey.uses_events,
                             survey.gives_in_order && !survey.gives_otherwise};
}

const char *default_expression(Oid schema, bool cleaned)
{
    return psprintf("%s(%s($1), NULL::double precision, NULL::double precision, "
                    "NULL::double precision, $2, NULL::pg_catalog.text, NULL::pg_catalog.text, "
                    "NULL::%s, NULL::double precision, NULL::integer, NULL::pg_catalog.text, "
                    "NULL::pg_catalog.jsonb)",
                    sql_name(schema, "geoprof_surface"),
                    cleaned ? sql_name(schema, "geoprof_clean") : "",
                    sql_type(postgis_type("geometry")));
}
