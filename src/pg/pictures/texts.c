#include "pg/pictures/texts.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"

#include "pg/common/arguments.h"
#include "pg/common/json.h"

#define DETAILS_HINT                                                                               \
    "details looks like {\"reference\": \"CR 1234/25\", \"author\": \"A. Analyst\"}."

enum
{
    MOST_WORDS_BYTES = 20000 /* more than any picture shows */
};

const char *utf8_of(const char *text)
{
    /* SQL_ASCII's bytes have no stated meaning; most often they are UTF-8. */
    if (!text || GetDatabaseEncoding() == PG_SQL_ASCII)
        return text;
    return pg_server_to_any(text, (int)strlen(text), PG_UTF8);
}

const char *utf8_unless_blank(const char *text)
{
    return text && text[strspn(text, " \t\r\n")] ? utf8_of(text) : NULL;
}

EventCaption *captions_of(const Particulars *particulars, int count)
{
    EventCaption *captions = particulars ? NEW_ZEROED(EventCaption, count) : NULL;

    for (int i = 0; captions && i < count; i++)
    {
        captions[i].id = utf8_unless_blank(particulars[i].id);
        host_tick_at((size_t)i);
    }
    return captions;
}

static void append_scalar(StringInfo words, const JsonbValue *value)
{
    if (value->type == jbvString)
        appendBinaryStringInfo(words, value->val.string.val, value->val.string.len);
    else if (value->type == jbvBool)
        appendStringInfoString(words, value->val.boolean ? "yes" : "no");
    else if (value->type == jbvNumeric)
        appendStringInfoString(words, DatumGetCString(DirectFunctionCall1(
                                          numeric_out, NumericGetDatum(value->val.numeric))));
}

/* A member that says nothing is taken back, with its key. */
static void append_members(StringInfo words, JsonbContainer *container, bool outermost)
{
    JsonbIterator *iterator = JsonbIteratorInit(container);
    int start = words->len;
    JsonbValue value;
    JsonbIteratorToken token;

    check_stack_depth();
    while (words->len < MOST_WORDS_BYTES && (token = JsonbIteratorNext(&iterator, &value, true)))
    {
        int before = words->len;

        if (token != WJB_KEY && token != WJB_ELEM)
            continue;
        if (before > start)
            appendStringInfoString(words, outermost && token == WJB_KEY ? "; " : ", ");
        if (token == WJB_KEY)
        {
            append_scalar(words, &value);
            appendStringInfoString(words, ": ");
            JsonbIteratorNext(&iterator, &value, true);
        }

        int lead = words->len;

        if (value.type == jbvBinary)
            append_members(words, value.val.binary.data, false);
        else
            append_scalar(words, &value);
        words->len = words->len > lead ? words->len : before;
        words->data[words->len] = '\0';
        host_tick();
    }
}

static const char *value_in_words(const JsonbValue *value)
{
    StringInfo words = makeStringInfo();

    if (value->type == jbvBinary)
        append_members(words, value->val.binary.data, true);
    else
        append_scalar(words, value);
    return utf8_unless_blank(words->data);
}

const char *traits_in_words(const void *traits)
{
    if (!traits)
        return NULL;
    return value_in_words(&(JsonbValue){
        .type = jbvBinary, .val.binary.data = &DatumGetJsonbP(PointerGetDatum(traits))->root});
}

/* The usual facts lead, and the others follow in the order of their names. */
static bool fact_precedes(const char *name, const char *other)
{
    static const char *const usual[] = {"reference", "author", "date"};

    for (size_t i = 0; i < lengthof(usual); i++)
        if (pg_strcasecmp(name, usual[i]) == 0 || pg_strcasecmp(other, usual[i]) == 0)
            return pg_strcasecmp(other, usual[i]) != 0;
    return strcmp(name, other) < 0;
}

static void add_detail(Heading *heading, const char *name, const char *value)
{
    const char **own = pg_strcasecmp(name, "marking") == 0 ? &heading->marking
                       : pg_strcasecmp(name, "notes") == 0 ? &heading->notes
                                                           : NULL;

    if (own && *own)
        host_fail(FAULT_ARGUMENT, "Letter case does not count in its keys.",
                  "details has the key \"%s\" twice", name);
    if (own)
    {
        *own = value;
        return;
    }
    if (heading->fact_count == MAX_FACTS)
        host_fail(FAULT_LIMIT, "Put the others in notes.",
                  "details is past the limit of %d facts besides marking and notes", MAX_FACTS);

    int at = heading->fact_count++;

    for (; at > 0 && fact_precedes(name, heading->facts[at - 1].name); at--)
        heading->facts[at] = heading->facts[at - 1];
    heading->facts[at] = (Fact){name, value};
}

Heading arg_heading(FunctionCallInfo fcinfo)
{
    Heading heading = {.title = utf8_unless_blank(arg_text(fcinfo, "title"))};
    JsonObject details;
    JsonbValue key;
    JsonbValue value;

    if (!arg_json(fcinfo, "details", DETAILS_HINT, &details))
        return heading;

    JsonbIterator *iterator = JsonbIteratorInit(details.container);

    JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
    {
        JsonbIteratorNext(&iterator, &value, true);

        const char *words = value_in_words(&value);

        if (words)
            add_detail(&heading, utf8_of(pnstrdup(key.val.string.val, (Size)key.val.string.len)),
                       words);
        host_tick();
    }
    return heading;
}
