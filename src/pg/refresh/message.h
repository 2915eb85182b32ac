/*
 * Composes a series' `message` from what the check found and what the model reported.
 */
#ifndef GEOPROF_REFRESH_MESSAGE_H
#define GEOPROF_REFRESH_MESSAGE_H

#include "core/studies/check.h"
#include "pg/refresh/attempt.h"

/* Start with all zero but `series`. */
typedef struct
{
    const RawSeries *series;
    List *findings; /* the first few of the check's errors and then its warnings, as text */
    int count, error_count;
} SeriesNotes;

FindingSink notes_sink(SeriesNotes *notes);

/*
 * `opening`, then the model's warnings, then the findings; NULL if that is nothing. With
 * `in_order`, the elements that the model numbers are the series' own, and get their ids.
 */
const char *message_of_result(const SeriesNotes *notes, const char *opening, const List *warnings,
                              bool in_order);

const char *message_of_failure(const SeriesNotes *notes, const ErrorData *error, bool in_order);

#endif
