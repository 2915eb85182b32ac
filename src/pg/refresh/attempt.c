#include "pg/refresh/attempt.h"

#include "access/xact.h"
#include "utils/guc.h"
#include "utils/resowner.h"

enum
{
    MAX_KEPT_WARNINGS = 20
};

typedef struct
{
    Attempt result;
    MemoryContext memory;
} Listener;

/* Recording one of these would throw away a good profile for a trouble that passes. */
static bool stops_the_run(int code)
{
    int category = ERRCODE_TO_CATEGORY(code);

    return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
           category == ERRCODE_SYSTEM_ERROR || category == ERRCODE_CONNECTION_EXCEPTION ||
           code == ERRCODE_TOO_MANY_CONNECTIONS || code == ERRCODE_LOCK_NOT_AVAILABLE ||
           code == ERRCODE_DISK_FULL;
}

static bool is_listed(const List *reports, const ErrorData *report)
{
    for (int i = 0; i < list_length(reports); i++)
        if (strcmp(((const ErrorData *)list_nth(reports, i))->message, report->message) == 0)
            return true;
    return false;
}

/* A context callback sees every report, whoever raises it and wherever it is sent. */
static void keep_warning(void *argument)
{
    Listener *listener = argument;
    List **warnings = &listener->result.warnings;

    if (in_error_recursion_trouble() || geterrcode() == ERRCODE_OUT_OF_MEMORY ||
        list_length(*warnings) == MAX_KEPT_WARNINGS)
        return;

    MemoryContext error_memory = MemoryContextSwitchTo(listener->memory);
    ErrorData *report = CopyErrorData();

    if (report->elevel == WARNING && report->message && !is_listed(*warnings, report))
        *warnings = lappend(*warnings, report);
    else
        FreeErrorData(report);
    MemoryContextSwitchTo(error_memory);
}

static void listen_to(void (*work)(void *context), void *context, Listener *listener)
{
    ErrorContextCallback callback = {error_context_stack, keep_warning, listener};
    int level = NewGUCNestLevel();

    /* A warning that would be sent nowhere is not even composed. */
    if (!message_level_is_interesting(WARNING))
        set_config_option("client_min_messages", "warning", PGC_USERSET, PGC_S_SESSION,
                          GUC_ACTION_SAVE, true, 0, false);
    error_context_stack = &callback;
    work(context);
    error_context_stack = callback.previous;
    AtEOXact_GUC(true, level);
}

Attempt attempt(void (*work)(void *context), void *context)
{
    ResourceOwner owner = CurrentResourceOwner;
    Listener *listener = palloc0(sizeof(Listener)); /* a local would not survive the longjmp */

    listener->memory = CurrentMemoryContext;
    BeginInternalSubTransaction(NULL);
    MemoryContextSwitchTo(listener->memory);
    PG_TRY();
    {
        listen_to(work, context, listener);
        ReleaseCurrentSubTransaction();
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(listener->memory);
        listener->result.error = CopyErrorData();
        FlushErrorState();
        RollbackAndReleaseCurrentSubTransaction();
    }
    PG_END_TRY();
    MemoryContextSwitchTo(listener->memory);
    CurrentResourceOwner = owner;
    if (listener->result.error && stops_the_run(listener->result.error->sqlerrcode))
        ReThrowError(listener->result.error);
    return listener->result;
}
