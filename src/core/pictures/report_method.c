/*
 * The report's last section, for the analyst: the only one that names settings and functions.
 */
#include "core/models/profile.h"
#include "core/pictures/report_parts.h"

static void add_row(Markup *page, const char *name)
{
    markup_add(page, "<tr><th>%s</th><td>", name);
}

static const char *buffer_source(const Fit *fit)
{
    if (!fit_has_rossmo_curve(fit))
        return "";
    return fit_profile_plan(fit)->derived
               ? " The buffer b is derived from the spacing of the sites."
               : " The buffer b was given.";
}

static void add_model(Markup *page, const CaseFile *file)
{
    const CaseRequest *request = file->request;

    add_row(page, "Model");
    if (file->fitted)
    {
        markup_text(page, file->fit.model.kind->describe(&file->fit).text, sizeof(Description));
        markup_add(page, "%s", buffer_source(&file->fit));
    }
    else
        markup_add(page, "The surface was supplied, so how it was made is not known here.");
    markup_add(page, "%s</td></tr>",
               request->prior.apply ? " The map is multiplied by the given prior, as by "
                                      "<code>geoprof_weight</code>. The order of people is not."
                                    : "");
}

static void add_grid(Markup *page, const Report *report)
{
    const CaseFile *file = report->file;
    const Frame *frame = report_frame(report);
    const Grid *grid = &file->map.surface.grid;
    Point best = frame_wrap(frame, file->map.starts[0]);
    int decimals =
        (int)clamped(ceil(1 - log10(lesser(grid->cell_width, grid->cell_height))), 0, 12);

    add_row(page, "Map");
    markup_add(
        page, "Cells of %s in SRID&#160;%d. The best is at x&#160;%.*f, y&#160;%.*f.%s%s</td></tr>",
        length_words(frame, grid_cell_size(grid)).text, frame->srid, decimals, best.x, decimals,
        best.y, frame->srid != 0 ? " Longitudes and latitudes are in WGS&#160;84." : "",
        file->request->grid.area ? " Ground outside the given area is left out." : "");
    add_row(page, "Zones");
    if (is_probable(report))
        markup_add(page,
                   "<code>geoprof_zones</code> by the <code>mass</code> rule, so they are "
                   "shares of the probability on the %s scored.</td></tr>",
                   area_words(frame, file->map.ground).text);
    else
        markup_add(page,
                   "<code>geoprof_zones</code> by the <code>size</code> rule, as shares of the "
                   "series&#39; own ground of %s.</td></tr>",
                   area_words(frame, file->map.ground).text);
}

static void add_functions(Markup *page, const CaseFile *file)
{
    const Robustness *robustness = &file->robustness;
    const struct
    {
        bool applies;
        const char *part, *function;
    } parts[] = {
        {file->people.count > 0, "the whole list", file->fitted ? "suspects" : "rank"},
        {file->times.dated > 0, "the week", "when"},
        {file->times.has_next, "the next event&#39;s date", "next_date"},
        {robustness->jackknife != STUDY_NOT_POSSIBLE, "influence", "jackknife"},
        {file->fitted && fit_rossmo_sum(&file->fit), "other buffers", "sensitivity"},
        {robustness->chance != STUDY_NOT_POSSIBLE, "the test against chance", "significance"}};

    add_row(page, "In SQL");
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i].applies)
            markup_add(page, "<code>geoprof_%s</code> gives %s. ", parts[i].function,
                       parts[i].part);
    markup_add(page, "<code>geoprof_check</code> gives the data check.</td></tr>");
}

static void add_finding_row(Markup *page, const Report *report, const Finding *finding)
{
    static const char *const names[] = {"Error", "Warning", "Note"};

    markup_add(page, "<tr><th class='%s'>%s</th><td>",
               finding->severity == SEVERITY_INFO ? "aside" : severity_name(finding->severity),
               names[finding->severity]);
    if (finding->message)
        add_name(page, finding->message, 2 * HOST_MESSAGE_BYTES);
    else
    {
        markup_add(page, "Event ");
        add_event_name(page, report, finding->ordinal);
        markup_add(page, " is far from the others. Check its address and that it belongs to the "
                         "series.");
    }
    markup_add(page, "</td></tr>");
}

static void add_check(Markup *page, const Report *report)
{
    const CaseFindings *findings = report->findings;

    markup_add(page, "<div id='check'><h3>Data check</h3>");
    if (findings->count == 0)
    {
        markup_add(page, "<p>No problem was found in the locations, ids or times.</p></div>");
        return;
    }
    markup_add(page, "<table class='prose'>");
    for (size_t i = 0; i < findings->count && i < LISTED_FINDINGS; i++)
        add_finding_row(page, report, &findings->listed[i]);
    markup_add(page, "</table>");
    if (findings->count > LISTED_FINDINGS)
        markup_add(page, "<p class='aside'>The first %d of %s.</p>", LISTED_FINDINGS,
                   count_words(findings->count, "finding").text);
    markup_add(page, "</div>");
}

void write_method(Markup *page, const Report *report)
{
    begin_section(page, "method", "Method",
                  "For the analyst. The settings are assumptions about how offenders travel, not "
                  "findings about this one.");
    markup_add(page, "<table class='prose'>");
    if (report->file->mapped)
    {
        add_model(page, report->file);
        add_grid(page, report);
    }
    add_functions(page, report->file);
    markup_add(page, "</table>");
    add_check(page, report);
    markup_add(page, "</section>");
}
