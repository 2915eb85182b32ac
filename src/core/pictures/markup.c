#include "core/pictures/markup.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum
{
    REPLACEMENT = 0xFFFD,
    FIRST_WIDE = 0x2E80, /* the scripts of East Asia, and emoji */
    USUAL_PIECE = 256
};

void markup_add(Markup *markup, const char *format, ...)
{
    for (size_t room = USUAL_PIECE;;)
    {
        va_list arguments;

        GROW(markup->text, markup->capacity, markup->length + room);
        va_start(arguments, format);

        size_t length = (size_t)vsnprintf(markup->text + markup->length, room, format, arguments);

        va_end(arguments);
        if (length < room)
        {
            markup->length += length;
            return;
        }
        room = length + 1;
    }
}

/* Controls, which XML forbids, and marks that would reverse the text after them. */
static bool is_blanked(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static uint32_t next_character(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)*(*text)++;
    int more = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);

    if (code >= 0xF8 || (code >= 0x80 && more == 0))
        return REPLACEMENT;
    code &= more ? 0x3FU >> more : 0x7FU;
    for (int i = 0; i < more; i++)
    {
        if ((**text & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | ((unsigned char)*(*text)++ & 0x3FU);
    }
    if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ||
        (code & 0xFFFE) == 0xFFFE)
        return REPLACEMENT;
    return is_blanked(code) ? ' ' : code;
}

static void add_escaped(Markup *markup, const char *text, int limit, bool keeps_lines)
{
    for (int count = 1; *text; count++)
    {
        bool breaks = keeps_lines && *text == '\n';
        uint32_t code = next_character(&text);

        if (count >= limit && *text)
        {
            markup_add(markup, "&#8230;");
            return;
        }
        if (breaks)
            markup_add(markup, "<br/>");
        else if (code < 0x80 && !strchr("<>&\"'\\", (int)code))
            markup_add(markup, "%c", (int)code);
        else
            markup_add(markup, "&#%u;", code);
    }
}

void markup_text(Markup *markup, const char *text, int limit)
{
    add_escaped(markup, text, limit, false);
}

void markup_lines(Markup *markup, const char *text, int limit)
{
    add_escaped(markup, text, limit, true);
}

double text_width(const char *text, int limit)
{
    double ems = 0;

    for (int count = 0; *text && count < limit; count++)
    {
        uint32_t code = next_character(&text);

        if (code < 0x80 && strchr(" ,.'iljtfrI", (int)code))
            ems += 0.34;
        else if (code >= FIRST_WIDE || (code < 0x80 && strchr("mwMW@%", (int)code)))
            ems += 1;
        else
            ems += code >= 'A' && code <= 'Z' ? 0.75 : 0.6;
    }
    return ems;
}

Words words_of(const char *format, ...)
{
    Words words;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

Words number_words(double number)
{
    if (!(number >= 999.5 && number < 1e15))
        return words_of("%.3g", number);

    Words digits = words_of("%.0f", number);
    Words grouped = {{0}};

    for (size_t left = strlen(digits.text), from = 0, to = 0; left > 0; left--)
    {
        if (from > 0 && left % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = digits.text[from++];
    }
    return grouped;
}

Words count_words(size_t count, const char *singular)
{
    return words_of("%s %s%s", number_words((double)count).text, singular, count == 1 ? "" : "s");
}

Words percent_words(double share)
{
    if (share > 0 && share < 0.0001)
        return words_of("&lt;0.01%%");
    return words_of("%.*f%%", (share < 0.0995) + (share < 0.00095 && share > 0), 100 * share);
}

Words length_words(const Frame *frame, double metres)
{
    bool far = frame->srid != 0 && metres >= 999.5;

    if (frame->srid == 0)
        return words_of("%s&#160;unit%s", number_words(metres).text, metres == 1 ? "" : "s");
    if (metres >= 1 && !far)
        metres = round(metres);
    return words_of("%s&#160;%s", number_words(far ? metres / 1e3 : metres).text, far ? "km" : "m");
}

Words area_words(const Frame *frame, double square_metres)
{
    bool large = frame->srid != 0 && square_metres >= 1e4;

    return words_of("%s&#160;%s&#178;",
                    number_words(large ? square_metres / 1e6 : square_metres).text,
                    frame->srid == 0 ? "units"
                    : large          ? "km"
                                     : "m");
}
