/*
 * Builds HTML and SVG as one line of printable ASCII with no backslash, so that it comes through
 * any encoding and COPY unchanged. Users' text goes in through markup_text alone.
 */
#ifndef GEOPROF_MARKUP_H
#define GEOPROF_MARKUP_H

#include "core/geometry/frame.h"
#include "core/host/host.h"

/* All zero is empty. `text` ends with a NUL once anything is added. */
typedef struct
{
    char *text;
    size_t length, capacity;
} Markup;

/* A few words of markup, to be passed straight on. */
typedef struct
{
    char text[96];
} Words;

void markup_add(Markup *markup, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* UTF-8 as plain text, cut with an ellipsis past `limit` characters. Bad bytes become U+FFFD. */
void markup_text(Markup *markup, const char *text, int limit);

/* The same for HTML, keeping the line breaks. */
void markup_lines(Markup *markup, const char *text, int limit);

/* About how wide markup_text's result is in a sans-serif font, in ems. */
double text_width(const char *text, int limit);

Words words_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits, or whole numbers with commas. */
Words number_words(double number);
Words count_words(size_t count, const char *singular);
Words percent_words(double share);

/* In metres or kilometres; for SRID 0, in "units". */
Words length_words(const Frame *frame, double metres);
Words area_words(const Frame *frame, double square_metres);

#endif
