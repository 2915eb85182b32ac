#include "pg/common/function.h"

#include "core/linkage/targets.h"
#include "pg/common/array_cursor.h"
#include "pg/common/event_reader.h"
#include "pg/common/model_reader.h"
#include "pg/common/rows.h"
#include "pg/common/trait_reader.h"

SQL_FUNCTION(geoprof_targets)
{
    Model model = arg_bayes_model(fcinfo, "forecast");
    ArrayCursor places = arg_cursor(fcinfo, "places");
    Rows rows = rows_begin(fcinfo);
    TargetList list = {0};
    TraitTable traits = {0};
    Events events;
    Fit forecast;

    if (!arg_events(fcinfo, &events) || !model_fit(model, &events, &forecast))
        return rows_result(&rows);
    events_note_apart(&events);
    while (cursor_next_place(&places, &events.frame))
        if (cursor_weight(&places) > 0)
            targets_add(&list, &events.frame, &places.shape, places.ordinal, places.weight);
    if (list.count == 0)
        return rows_result(&rows);
    read_all_traits(&traits, places.particulars, places.count, "places");

    int event_set = read_event_traits(&traits, &events, "events");
    const Target *ranked = rank_targets(&list, places.particulars, &forecast, &traits, event_set);

    for (const Target *target = ranked; target < ranked + list.count; target++)
    {
        row_element(&rows, places.particulars, target->ordinal);
        row_int(&rows, target->rank);
        row_float(&rows, target->score);
        row_float(&rows, target->similarity);
        row_end(&rows);
    }
    return rows_result(&rows);
}
