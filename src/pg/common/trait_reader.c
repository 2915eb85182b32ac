#include "pg/common/trait_reader.h"

#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_collation.h"
#include "nodes/value.h"
#include "parser/scansup.h"
#include "utils/formatting.h"
#include "utils/jsonb.h"

#include "core/host/host.h"

enum
{
    SHORT_NAME_BYTES = 256
};

typedef struct
{
    TraitTable *table;
    const Particulars *all;
    int ordinal; /* 0 where the traits are an argument of their own */
    const char *name;
    int values;    /* in this set so far */
    Oid collation; /* looked up when first needed */
} TraitReader;

static _Noreturn void refuse(const TraitReader *reader, Fault fault, const char *problem)
{
    host_fail(fault, "Traits look like {\"entry\": {\"window\": \"rear\"}, \"taken\": [\"cash\"]}.",
              "the traits of %s %s",
              reader->ordinal > 0 ? element_name(reader->all, reader->ordinal, reader->name).text
                                  : reader->name,
              problem);
}

/* ICU's root collation knows every alphabet, whatever the database's locale. */
static Oid folding_collation(void)
{
    List *name = list_make2(makeString(pstrdup("pg_catalog")), makeString(pstrdup("und-x-icu")));
    Oid root = get_collation_oid(name, true);

    return OidIsValid(root) ? root : DEFAULT_COLLATION_OID;
}

/* By way of upper case, so that letters with two lower-case forms meet. */
static int folded_node(TraitReader *reader, int parent, const char *text, size_t length)
{
    if (!OidIsValid(reader->collation))
        reader->collation = folding_collation();

    char *upper = str_toupper(text, length, reader->collation);
    char *lower = str_tolower(upper, strlen(upper), reader->collation);
    int node = trait_node(reader->table, parent, lower, strlen(lower));

    pfree(upper);
    pfree(lower);
    return node;
}

static int named_node(TraitReader *reader, int parent, const char *text, size_t length)
{
    char lower[SHORT_NAME_BYTES];

    for (; length > 0 && scanner_isspace(*text); length--)
        text++;
    while (length > 0 && scanner_isspace(text[length - 1]))
        length--;
    for (size_t i = 0; i < length; i++)
    {
        if (i == sizeof lower || IS_HIGHBIT_SET(text[i]))
            return folded_node(reader, parent, text, length);
        lower[i] = (char)pg_ascii_tolower((unsigned char)text[i]);
    }
    return trait_node(reader->table, parent, length > 0 ? lower : "", length);
}

/* A value is read as its text, so 1, 1.0 and "1" are one trait. NO_TRAIT_NODE for null. */
static int value_node(TraitReader *reader, int parent, const JsonbValue *value)
{
    if (value->type == jbvString)
        return named_node(reader, parent, value->val.string.val, (size_t)value->val.string.len);
    if (value->type == jbvNull)
        return NO_TRAIT_NODE;
    if (value->type == jbvBool)
        return value->val.boolean ? trait_node(reader->table, parent, "true", strlen("true"))
                                  : trait_node(reader->table, parent, "false", strlen("false"));

    char *digits = numeric_normalize(value->val.numeric);
    int node = trait_node(reader->table, parent, digits, strlen(digits));

    pfree(digits);
    return node;
}

static void read_scalar(TraitReader *reader, int parent, const JsonbValue *value)
{
    TraitTable *table = reader->table;
    int node = value_node(reader, parent, value);

    if (node == NO_TRAIT_NODE || table->nodes[node].name[0] == 0)
        return;
    if (++reader->values > MAX_TRAITS)
        refuse(reader, FAULT_LIMIT, psprintf("are past the limit of %d values", MAX_TRAITS));
    trait_add(table, strcmp(table->nodes[node].name, "false") == 0
                         ? table->keys[table->nodes[node].key]
                         : node);
}

static void read_container(TraitReader *reader, int parent, JsonbContainer *container, int depth)
{
    JsonbIterator *iterator = JsonbIteratorInit(container);
    JsonbIteratorToken token = WJB_DONE;
    JsonbValue value;
    int node = parent;

    if (depth > MAX_TRAIT_DEPTH)
        refuse(reader, FAULT_LIMIT, psprintf("are past the limit of %d levels", MAX_TRAIT_DEPTH));
    while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
    {
        if (token == WJB_KEY)
            node = value_node(reader, parent, &value);
        else if ((token == WJB_VALUE || token == WJB_ELEM) && value.type == jbvBinary)
            read_container(reader, node, value.val.binary.data, depth + 1);
        else if (token == WJB_VALUE || token == WJB_ELEM)
            read_scalar(reader, node, &value);
        host_tick();
    }
}

static int read_set(TraitReader *reader, const void *traits)
{
    Jsonb *plain = traits ? DatumGetJsonbP(PointerGetDatum(traits)) : NULL;
    JsonbValue scalar;

    reader->values = 0;
    if (plain && JB_ROOT_IS_OBJECT(plain))
        read_container(reader, NO_TRAIT_NODE, &plain->root, 1);
    else if (plain && !(JsonbExtractScalar(&plain->root, &scalar) && scalar.type == jbvNull))
        refuse(reader, reader->ordinal > 0 ? FAULT_DATA : FAULT_ARGUMENT, "must be a JSON object");
    if (plain != traits)
        pfree(plain);
    return trait_set_close(reader->table);
}

int read_traits(TraitTable *table, const void *traits, const char *name)
{
    return read_set(&(TraitReader){.table = table, .name = name}, traits);
}

int read_all_traits(TraitTable *table, const Particulars *all, int count, const char *array)
{
    TraitReader reader = {.table = table, .all = all, .name = array};
    int first = table->set_count;

    for (reader.ordinal = 1; reader.ordinal <= count; reader.ordinal++)
    {
        read_set(&reader, all ? all[reader.ordinal - 1].traits : NULL);
        host_tick_at((size_t)reader.ordinal);
    }
    return first;
}

int read_event_traits(TraitTable *table, const Events *events, const char *array)
{
    return read_all_traits(table, events->particulars, events->items[events->count - 1].ordinal,
                           array);
}
