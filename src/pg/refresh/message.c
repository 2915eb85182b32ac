#include "pg/refresh/message.h"

#include "lib/stringinfo.h"

enum
{
    MAX_FINDINGS = 10
};

static void take_finding(void *context, const Finding *finding)
{
    SeriesNotes *notes = context;

    notes->error_count += finding->severity == SEVERITY_ERROR;
    if (finding->severity != SEVERITY_INFO && notes->count++ < MAX_FINDINGS)
        notes->findings = lappend(notes->findings, pstrdup(finding->message));
}

FindingSink notes_sink(SeriesNotes *notes)
{
    return (FindingSink){take_finding, notes};
}

static void begin_sentence(StringInfo message)
{
    if (message->len > 0)
        appendStringInfoChar(message, ' ');
}

/* A model that is given $1 can only say "element 3 of events". This adds the element's id. */
static void append_with_ids(StringInfo message, const char *text, const RawSeries *series)
{
    static const char before[] = "element ";
    static const char after[] = " of events";

    for (const char *found = strstr(text, before); found; found = strstr(text, before))
    {
        char *end = NULL;
        long ordinal = strtol(found + strlen(before), &end, 10);
        bool known = ordinal >= 1 && ordinal <= series->element_count &&
                     strncmp(end, after, strlen(after)) == 0;

        appendBinaryStringInfo(message, text, (int)((known ? found : end) - text));
        if (known)
            appendStringInfoString(message,
                                   element_name(series->particulars, (int)ordinal, NULL).text);
        text = end;
    }
    appendStringInfoString(message, text);
}

static void append_report(StringInfo message, const ErrorData *report, const RawSeries *named)
{
    begin_sentence(message);
    if (named)
        append_with_ids(message, report->message, named);
    else
        appendStringInfoString(message, report->message);
    if (report->detail || report->hint || report->elevel == WARNING)
        appendStringInfoChar(message, '.');
    if (report->detail)
        appendStringInfo(message, " %s", report->detail);
    if (report->hint)
        appendStringInfo(message, " %s", report->hint);
}

static void append_findings(StringInfo message, const SeriesNotes *notes, int count)
{
    for (int i = 0; i < count && i < MAX_FINDINGS; i++)
    {
        begin_sentence(message);
        appendStringInfoString(message, list_nth(notes->findings, i));
    }
    if (count > MAX_FINDINGS)
        appendStringInfo(message, " geoprof_check lists %d more.", count - MAX_FINDINGS);
}

const char *message_of_result(const SeriesNotes *notes, const char *opening, const List *warnings,
                              bool in_order)
{
    StringInfoData message;

    initStringInfo(&message);
    appendStringInfoString(&message, opening);
    for (int i = 0; i < list_length(warnings); i++)
        append_report(&message, list_nth(warnings, i), in_order ? notes->series : NULL);
    append_findings(&message, notes, notes->count);
    return message.len > 0 ? message.data : NULL;
}

const char *message_of_failure(const SeriesNotes *notes, const ErrorData *error, bool in_order)
{
    StringInfoData message;

    initStringInfo(&message);
    append_report(&message, error, in_order ? notes->series : NULL);
    /* The check can name incidents that the model could not. */
    if (notes->series->particulars && !strstr(message.data, "(id "))
        append_findings(&message, notes, notes->error_count);
    return message.data;
}
