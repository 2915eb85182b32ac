#include "pg/common/fixed_surface.h"

#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "pg/common/function.h"

/* The proof reaches the executor in a field that only shapes display, and that no SQL can set. */
#define PROVED COERCE_SQL_SYNTAX

typedef struct
{
    const Query *owner; /* of the call; NULL if that is in doubt */
    Index depth;        /* how many queries below it the walk is */
    int steps_left;     /* from one WITH query to another */
} Walk;

static const CommonTableExpr *plain_with_query(const Query *owner, const RangeTblEntry *entry)
{
    for (int i = 0; owner && i < list_length(owner->cteList); i++)
    {
        const CommonTableExpr *with = list_nth(owner->cteList, i);

        if (strcmp(with->ctename, entry->ctename) == 0)
            return with->cterecursive ? NULL : with;
    }
    return NULL;
}

/* Whether a subquery of the owner uses anything that may change while the owner runs. */
static bool looks_outside(Node *node, void *context)
{
    Walk *walk = context;

    if (!node)
        return false;
    if (IsA(node, RangeTblEntry))
    {
        const RangeTblEntry *entry = (RangeTblEntry *)node;

        if (entry->rtekind != RTE_CTE || entry->ctelevelsup < walk->depth)
            return false;

        const CommonTableExpr *with =
            entry->ctelevelsup == walk->depth ? plain_with_query(walk->owner, entry) : NULL;
        Index depth = walk->depth;

        walk->depth = 0;

        bool outside = !with || walk->steps_left-- <= 0 || looks_outside(with->ctequery, walk);

        walk->depth = depth;
        return outside;
    }
    if (IsA(node, Query))
    {
        walk->depth++;

        bool outside =
            query_tree_walker((Query *)node, looks_outside, walk, QTW_EXAMINE_RTES_BEFORE);

        walk->depth--;
        return outside;
    }
    return (IsA(node, Var) && ((Var *)node)->varlevelsup >= walk->depth) ||
           (IsA(node, Aggref) && ((Aggref *)node)->agglevelsup >= walk->depth) ||
           (IsA(node, Param) && ((Param *)node)->paramkind == PARAM_EXEC) ||
           IsA(node, GroupingFunc) || IsA(node, PlaceHolderVar) ||
           expression_tree_walker(node, looks_outside, walk);
}

static bool has_exists(Node *node, void *context)
{
    if (node && IsA(node, Query))
        return query_tree_walker((Query *)node, has_exists, context, 0);
    return node && ((IsA(node, SubLink) && ((SubLink *)node)->subLinkType == EXISTS_SUBLINK) ||
                    expression_tree_walker(node, has_exists, context));
}

/* The planner may simplify the WHERE of an EXISTS as if it belonged to the query around it. */
static const Query *owner_of_call(const PlannerInfo *root)
{
    if (!root || !root->parse)
        return NULL;
    if (root->parse->hasSubLinks &&
        (root->append_rel_list || has_exists((Node *)root->parse, NULL)))
        return NULL;
    return root->parse;
}

static bool has_one_row(const Query *query)
{
    return query->commandType == CMD_SELECT && !query->setOperations && !query->groupClause &&
           !query->groupingSets && !query->hasTargetSRFs &&
           (query->hasAggs || !query->jointree->fromlist);
}

/* The query that runs once, or always to the same end, to give the argument. NULL if none does. */
static Node *single_source(const Query *owner, Node *argument)
{
    if (IsA(argument, SubLink) && ((SubLink *)argument)->subLinkType == EXPR_SUBLINK)
        return ((SubLink *)argument)->subselect;

    const Var *column = (Var *)argument;

    if (!owner || !IsA(argument, Var) || column->varlevelsup != 0 || column->varno < 1 ||
        column->varno > list_length(owner->rtable))
        return NULL;

    const RangeTblEntry *entry = rt_fetch(column->varno, owner->rtable);
    const CommonTableExpr *with = entry->rtekind == RTE_CTE && entry->ctelevelsup == 0
                                      ? plain_with_query(owner, entry)
                                      : NULL;
    Node *source = with ? with->ctequery : NULL;

    /* Unlike a WITH query that keeps its rows, a subquery may be run again for each outer row. */
    if (entry->rtekind == RTE_SUBQUERY && !entry->inh &&
        !contain_volatile_functions((Node *)entry->subquery))
        source = (Node *)entry->subquery;
    return source && has_one_row((Query *)source) ? source : NULL;
}

SQL_FUNCTION(geoprof_fixed_surface)
{
    SupportRequestSimplify *request = (SupportRequestSimplify *)PG_GETARG_POINTER(0);

    if (!IsA(request, SupportRequestSimplify))
        PG_RETURN_POINTER(NULL);

    Walk walk = {.owner = owner_of_call(request->root), .steps_left = 100};
    Node *source = single_source(walk.owner, linitial(request->fcall->args));

    if (!source || looks_outside(source, &walk))
        PG_RETURN_POINTER(NULL);

    FuncExpr *call = makeNode(FuncExpr);

    *call = *request->fcall;
    call->funcformat = PROVED;
    PG_RETURN_POINTER(call);
}

bool surface_is_fixed(const FmgrInfo *function)
{
    const FuncExpr *call = (FuncExpr *)function->fn_expr;

    return call && IsA(call, FuncExpr) &&
           (call->funcformat == PROVED || IsA(linitial(call->args), Const));
}
