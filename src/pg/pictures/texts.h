/*
 * Users' text for the pictures, which take UTF-8 whatever the database's encoding.
 */
#ifndef GEOPROF_PICTURE_TEXTS_H
#define GEOPROF_PICTURE_TEXTS_H

#include "postgres.h"

#include "fmgr.h"

#include "core/pictures/report.h"

/* NULL for NULL. */
const char *utf8_of(const char *text);

/* The same, but also NULL for a text of nothing but spaces. */
const char *utf8_unless_blank(const char *text);

/* The events' ids, by ordinal less one. NULL if they have no particulars. */
EventCaption *captions_of(const Particulars *particulars, int count);

/* A jsonb value in words, such as "entry: window; taken: cash, keys". NULL if it says nothing. */
const char *traits_in_words(const void *traits);

/* The arguments title and details. */
Heading arg_heading(FunctionCallInfo fcinfo);

#endif
