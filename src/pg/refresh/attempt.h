/*
 * Runs work whose errors and warnings belong to one series, and not to the whole run. The work must
 * write nothing: its subtransaction then takes no transaction ID, and thousands of them do not slow
 * other sessions.
 */
#ifndef GEOPROF_REFRESH_ATTEMPT_H
#define GEOPROF_REFRESH_ATTEMPT_H

#include "postgres.h"

#include "nodes/pg_list.h"

typedef struct
{
    ErrorData *error; /* NULL if there was none */
    List *warnings;   /* of ErrorData; the first few distinct ones, which the client also gets */
} Attempt;

/* What `work` allocates stays. A cancel, a deadlock and the like are raised. */
Attempt attempt(void (*work)(void *context), void *context);

#endif
