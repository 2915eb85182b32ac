#include "core/geometry/particulars.h"

#include <stdio.h>
#include <string.h>

#include "core/geometry/point.h"
#include "core/host/host.h"

enum
{
    SHOWN_ID_BYTES = 40
};

ElementName id_or_ordinal(const Particulars *all, int ordinal)
{
    const char *id = id_of(all, ordinal);
    ElementName name;

    if (!id)
    {
        (void)snprintf(name.text, sizeof name.text, "%d", ordinal);
        return name;
    }

    int length = (int)strnlen(id, SHOWN_ID_BYTES);

    /* Never cut inside a character. */
    while (length > 0 && (id[length] & 0xC0) == 0x80)
        length--;
    (void)snprintf(name.text, sizeof name.text, "%.*s%s", length, id, id[length] ? "..." : "");
    return name;
}

ElementName element_name(const Particulars *all, int ordinal, const char *array)
{
    bool has_id = id_of(all, ordinal) != NULL;
    ElementName name;

    (void)snprintf(name.text, sizeof name.text, "element %d%s%.44s%s%s%.16s", ordinal,
                   has_id ? " (id " : "", has_id ? id_or_ordinal(all, ordinal).text : "",
                   has_id ? ")" : "", array ? " of " : "", array ? array : "");
    return name;
}

bool time_is_reversed(const Particulars *particulars)
{
    return particulars->until < particulars->occurred;
}

TimeWindow time_window(const Particulars *all, int ordinal)
{
    const Particulars *event = all ? &all[ordinal - 1] : NULL;

    if (event && time_is_reversed(event))
        host_fail(FAULT_DATA, "Swap the two times, or set the wrong one to NULL.",
                  "%s ends before it begins: its until is the earlier time",
                  element_name(all, ordinal, NULL).text);
    if (!event || !isfinite(event->occurred) || isinf(event->until))
        return (TimeWindow){NAN, NAN, false};

    double start = event->occurred;
    double end = isnan(event->until) ? start : event->until;

    return (TimeWindow){start, end, start == floor(start) && end == floor(end)};
}

double window_gap(TimeWindow one, TimeWindow other)
{
    if (one.whole_days && other.whole_days)
        return greater(greater(one.start - other.end, other.start - one.end), 0);
    return greater(greater(one.start - window_close(other), other.start - window_close(one)), 0);
}
