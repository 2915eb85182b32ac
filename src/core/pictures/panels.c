/*
 * What the panels share, and the two that disturb the profile to see how far it moves.
 */
#include "core/pictures/panels.h"

#include "core/host/sort.h"
#include "core/pictures/marks.h"
#include "core/readers/zones.h"
#include "core/studies/jackknife.h"
#include "core/studies/sensitivity.h"
#include "core/studies/event_surfaces.h"

#define COMPARED_LEVEL 0.05 /* the jackknife's */

enum
{
    LISTED_EVENTS = 5
};

void panel_begin(Markup *page, const char *name, const char *heading, const char *meaning)
{
    markup_add(page, "<section id='%s'><h2>%s</h2><p class='meaning'>%s</p>", name, heading,
               meaning);
}

void panel_share_cell(Markup *page, double share)
{
    markup_add(page, "<td>%s<span class='bar'><span style='width:%.1f%%'></span></span></td>",
               percent_words(share).text, 100 * share);
}

double profile_cost(const Events *events, const ProfilePlan *plan)
{
    const Grid *grid = &plan->map.grid;
    double cells = (double)grid_cells(grid);
    double turn = grid->frame.ground == GROUND_PLANE ? (double)INFINITY : grid->frame.turn;
    /* The engine interpolates less the more of the earth a grid spans. */
    double a_cell = 0.1 + 15 * grid->columns * grid->cell_width / turn;
    double a_site =
        plan->metric == METRIC_EUCLIDEAN ? a_cell * cells : 4.0 * (grid->columns + grid->rows);

    return 1.5 * cells + events->site_count * (a_site + 500);
}

void panel_leave_out(Markup *page, const char *function)
{
    markup_add(page,
               "<p>Left out, because it would take long for a series or a grid of this size. "
               "<code>%s</code> gives it.</p></section>",
               function);
}

static void influence_cells(Markup *page, const Frame *frame, Influence influence)
{
    markup_add(page, "<td>%s</td>", length_words(frame, influence.peak_shift).text);
    panel_share_cell(page, influence.overlap);
}

static Band compared_zone(const Surface *surface)
{
    return band_from(zone_threshold(surface, RULE_AREA, COMPARED_LEVEL));
}

static bool has_ranked_place(const Scene *scene)
{
    return scene->place_count > 0 && !isnan(scene->ranked[0].score);
}

static void sensitivity_row(Markup *page, const Scene *scene, ProfilePlan plan, double factor)
{
    const Surface *usual = scene->surface;
    const Grid *grid = &usual->grid;

    plan.curve = curve_rossmo(plan.curve.peak * factor, plan.curve.f, plan.curve.g);

    Surface other = profile_surface(scene->events, &plan, SCALE_RELATIVE);
    Influence influence = {
        frame_distance(&grid->frame, METRIC_EUCLIDEAN, cell_center(grid, surface_peak(usual)),
                       cell_center(grid, surface_peak(&other))),
        zone_overlap(usual, compared_zone(usual), &other, compared_zone(&other))};

    markup_add(page, "<tr%s><th>%s</th><td>%s</td>", factor == 1 ? " class='used'" : "",
               factor == 1 ? "as used" : words_of("%+.0f%%", 100 * (factor - 1)).text,
               length_words(&grid->frame, plan.curve.peak).text);
    influence_cells(page, &grid->frame, influence);
    if (has_ranked_place(scene))
    {
        double score = place_on_surface(&other, &scene->places[0].shape, 0).score;

        markup_add(page, "<td>%s</td>", percent_words(surface_hit_score(&other, score)).text);
    }
    markup_add(page, "</tr>");
    surface_free(&other);
}

void panel_sensitivity(Markup *page, const Scene *scene, const Method *method)
{
    SensitivityOptions options = sensitivity_defaults();
    double cost =
        profile_cost(scene->events, &method->plan) + 10 * (double)grid_cells(&scene->surface->grid);

    panel_begin(page, "sensitivity", "If the buffer were different",
                "The buffer <i>b</i> is an estimate, so the profile is made again with smaller and "
                "larger ones. A high overlap means that the search area hardly depends on it; it "
                "does not mean that the area is right.");
    if (options.factor_count * cost > PANEL_BUDGET)
    {
        panel_leave_out(page, "geoprof_sensitivity");
        return;
    }
    markup_add(page, "<table><thead><tr><th>Change</th><th>Buffer</th><th>Best cell moves</th>"
                     "<th>Overlap of the best 5%%</th>");
    if (has_ranked_place(scene))
    {
        markup_add(page, "<th>Hit score of <bdi>");
        markup_place(page, scene, 0, 24);
        markup_add(page, "</bdi></th>");
    }
    markup_add(page, "</tr></thead>");
    for (int i = 0; i < options.factor_count; i++)
        sensitivity_row(page, scene, method->plan, options.factors[i]);
    markup_add(page, "</table></section>");
}

void panel_influence(Markup *page, const Scene *scene, const Method *method)
{
    const Events *events = scene->events;
    size_t count = (size_t)events->count;

    if (count < 2)
        return;
    panel_begin(page, "influence", "Most influential events",
                "Each event is left out in turn, and these change the profile most, so their "
                "addresses and their link to the series deserve a second look. Influence does not "
                "mean that an event is wrong.");
    if (4 * (double)count * (double)grid_cells(&scene->surface->grid) +
            lesser((double)count, FEW_EVENTS) * profile_cost(events, &method->plan) >
        PANEL_BUDGET)
    {
        panel_leave_out(page, "geoprof_jackknife");
        return;
    }

    Influence *influences =
        jackknife_influences(&method->fit, &method->plan.map,
                             steadiness_zone(&method->fit, &method->plan.map, &method->grid));
    Keyed *order = NEW(Keyed, count);

    for (size_t i = 0; i < count; i++)
        order[i] = (Keyed){influences[i].overlap, i};
    sort_keyed(order, count);
    markup_add(page, "<table><thead><tr><th>Without</th><th>Best cell moves</th>"
                     "<th>Overlap of the best 5%%</th></tr></thead>");
    for (size_t i = 0; i < count && i < LISTED_EVENTS; i++)
    {
        markup_add(page, "<tr><th>Event %d</th>", events->items[order[i].index].ordinal);
        influence_cells(page, &events->frame, influences[order[i].index]);
        markup_add(page, "</tr>");
    }
    markup_add(page, "</table></section>");
    host_free(order);
    host_free(influences);
}
