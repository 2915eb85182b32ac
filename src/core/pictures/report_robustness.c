/*
 * The report's sections on how the profile moves: as the series grew, without one event, and on
 * other assumptions.
 */
#include "core/pictures/report_parts.h"
#include "core/pictures/svg.h"

enum
{
    THUMBNAIL_WIDTH = 216,
    THUMBNAIL_BYTES = 24000
};

static void add_step(Markup *page, const Report *report, const GrowthStep *step)
{
    View whole = view_around(&report->file->map.surface.grid, report->file->map.overview,
                             MAP_WIDTH / MAP_ASPECT);
    View view = view_resized(&whole, THUMBNAIL_WIDTH);
    Scene scene = report_scene(report);

    view.allowance = THUMBNAIL_BYTES;
    scene.surface = &step->picture;
    scene.events = &step->events;
    scene.starts = &step->best;
    scene.smooth = false;
    scene_take_zones(&scene, &step->zones);
    markup_add(page, "<figure>");
    draw_thumbnail(page, &scene, &view);
    markup_add(page, "<figcaption><b>%s</b>, to %s<br/>",
               count_words((size_t)step->events.count, "event").text,
               date_words(step->latest.end).text);
    if (step->distance > 0)
        markup_add(page, "%s from today&#39;s best place",
                   length_words(report_frame(report), step->distance).text);
    else
        markup_add(page, "Today&#39;s best place");
    markup_add(page, "</figcaption></figure>");
}

void write_growth(Markup *page, const Report *report)
{
    const Robustness *robustness = &report->file->robustness;

    if (robustness->growth == STUDY_NOT_POSSIBLE)
        return;
    begin_section(
        page, "growth", "How the map moved as the series grew",
        "Each map uses only the events known by its date, and the ring is its best place. "
        "A map that has settled is less likely to move with the next event; that does not "
        "make it right.");
    if (robustness->growth == STUDY_TOO_SLOW)
    {
        leave_out(page);
        return;
    }
    markup_add(page, "<div class='steps'>");
    for (int i = 0; i < robustness->step_count; i++)
        add_step(page, report, &robustness->steps[i]);
    markup_add(page, "</div>%s</section>",
               report->file->request->prior.apply
                   ? "<p class='aside'>This study and those below use the events alone, without "
                     "the weighting of the main map.</p>"
                   : "");
}

static void add_influence_heads(Markup *page, const Report *report)
{
    markup_add(page, "<th>Best place moves</th><th>Overlap of the best %s</th>",
               area_words(report_frame(report), report->file->robustness.zone_area).text);
}

static void add_influence_cells(Markup *page, const Report *report, Influence influence)
{
    markup_add(page,
               "<td>%s</td><td>%s<span class='bar'><span style='width:%.1f%%'></span></span></td>",
               length_words(report_frame(report), influence.peak_shift).text,
               percent_words(influence.overlap).text, 100 * influence.overlap);
}

void write_influence(Markup *page, const Report *report)
{
    const Robustness *robustness = &report->file->robustness;

    if (robustness->jackknife == STUDY_NOT_POSSIBLE)
        return;
    begin_section(
        page, "influence", "Most influential events",
        "Each event is left out in turn, and these change the map most, so their "
        "addresses and their link to the series deserve a second look. That does not mean "
        "that they are wrong. Overlap is the ground in both zones over the ground in "
        "either: 100% is no change.");
    if (robustness->jackknife == STUDY_TOO_SLOW)
    {
        leave_out(page);
        return;
    }
    markup_add(page, "<table><thead><tr><th>Without</th>");
    add_influence_heads(page, report);
    markup_add(page, "</tr></thead>");
    for (int i = 0; i < robustness->influence_count; i++)
    {
        markup_add(page, "<tr><th>Event ");
        add_event_name(page, report, robustness->influences[i].ordinal);
        markup_add(page, "</th>");
        add_influence_cells(page, report, robustness->influences[i].influence);
        markup_add(page, "</tr>");
    }
    markup_add(page, "</table>");
    if (robustness->jackknife == STUDY_SHORTENED)
        markup_add(page, "<p class='aside'>To save time, only %d events were tried.</p>",
                   robustness->events_tried);
    markup_add(page, "</section>");
}

static void add_variant_name(Markup *page, const Report *report, const Variant *variant)
{
    static const char *const names[] = {[VARIANT_BUFFER] = "Buffer",
                                        [VARIANT_SCATTER] = "Scatter",
                                        [VARIANT_ROSSMO] = "Rossmo&#39;s formula",
                                        [VARIANT_BAYES] = "The standard Bayesian model",
                                        [VARIANT_FORECAST] = "The standard forecast"};

    markup_add(page, "<tr%s><th>%s", variant->factor == 1 ? " class='used'" : "",
               names[variant->kind]);
    if (variant->factor > 0)
        markup_add(page, " of %s (%s)", length_words(report_frame(report), variant->metres).text,
                   variant->factor == 1 ? "as used"
                                        : words_of("%+.0f%%", 100 * (variant->factor - 1)).text);
    markup_add(page, "</th>");
}

static const char *setting_meaning(VariantKind kind)
{
    return kind == VARIANT_BUFFER
               ? " The buffer is the distance from the base at which an offender is taken to act "
                 "most often."
           : kind == VARIANT_SCATTER
               ? " The scatter is how far events are taken to lie from their base."
               : "";
}

void write_sensitivity(Markup *page, const Report *report)
{
    const Robustness *robustness = &report->file->robustness;
    bool watched = false;

    if (robustness->sensitivity == STUDY_NOT_POSSIBLE)
        return;
    begin_section(page, "sensitivity", "If the assumptions were different",
                  "The map is made again in other ways. A high overlap means that the best ground "
                  "hardly depends on the choice; it does not mean that the ground is right.");
    if (robustness->sensitivity == STUDY_TOO_SLOW)
    {
        leave_out(page);
        return;
    }
    for (int i = 0; i < robustness->variant_count; i++)
        watched |= !isnan(robustness->variants[i].search_area);
    markup_add(page, "<table><thead><tr><th>With</th>");
    add_influence_heads(page, report);
    if (watched)
    {
        markup_add(page, "<th>Ground to reach ");
        add_person_name(page, report->file->people.people, 24);
        markup_add(page, "</th>");
    }
    markup_add(page, "</tr></thead>");
    for (int i = 0; i < robustness->variant_count; i++)
    {
        const Variant *variant = &robustness->variants[i];

        add_variant_name(page, report, variant);
        add_influence_cells(page, report, variant->influence);
        if (watched)
            markup_add(page, "<td>%s</td>",
                       isnan(variant->search_area)
                           ? DASH
                           : area_words(report_frame(report), variant->search_area).text);
        markup_add(page, "</tr>");
    }
    markup_add(page, "</table><p class='aside'>%s</p></section>",
               setting_meaning(robustness->variants[0].kind));
}
