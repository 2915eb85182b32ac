/*
 * geoprof_svg and geoprof_report.
 */
#include "pg/common/function.h"

#include "utils/builtins.h"

#include "core/models/bayes.h"
#include "core/pictures/svg.h"
#include "pg/common/arguments.h"
#include "pg/common/background_reader.h"
#include "pg/common/crs.h"
#include "pg/common/event_reader.h"
#include "pg/common/geometry.h"
#include "pg/common/model_reader.h"
#include "pg/common/prior_reader.h"
#include "pg/common/raster_reader.h"
#include "pg/common/transform.h"
#include "pg/pictures/layers.h"
#include "pg/pictures/texts.h"

SQL_FUNCTION(geoprof_svg)
{
    Surface surface;
    Events events;
    Point best;
    Markup svg = {0};

    if (!arg_surface(fcinfo, &surface))
        PG_RETURN_NULL();

    const Frame *frame = &surface.grid.frame;
    SearchZones zones = size_search_zones(&surface, MEANING_PRIORITY, INFINITY);
    Scene scene = {.surface = &surface, .starts = &best, .crs = crs_for_srid(frame->srid)};

    if (arg_events(fcinfo, &events))
    {
        require_srid(frame, events.frame.srid, "events");
        scene.events = &events;
        scene.captions = captions_of(events.particulars, events.items[events.count - 1].ordinal);
    }
    if (place_search_zones(&surface, &zones))
    {
        best = cell_center(&surface.grid, surface_peak(&surface));
        scene.start_count = 1;
        scene_take_zones(&scene, &zones);
    }

    scene.places = arg_marked_places(fcinfo, &surface, &scene.place_count);

    Gazetteer basemap = arg_basemap(fcinfo, frame);

    scene.basemap = &basemap;
    draw_svg(&svg, &scene, zones.levels);
    PG_RETURN_TEXT_P(cstring_to_text(svg.text));
}

/* The arguments that shape a profile, and that a given surface has settled already. */
static const char *const profile_arguments[] = {
    "model", "b", "metric", "area", "cell_size", "cells", "f", "g", "journeys", "background", NULL};

static Model arg_report_model(FunctionCallInfo fcinfo)
{
    static const char *const of_rossmo[] = {"model", "b", "f", "g", "metric"};
    bool chosen = false;

    for (size_t i = 0; i < lengthof(of_rossmo); i++)
        chosen |= !arg_missing(fcinfo, of_rossmo[i]);
    /* Only the Bayes model can use journeys. */
    return chosen || arg_missing(fcinfo, "journeys") ? arg_model(fcinfo)
                                                     : bayes_model(&default_model);
}

static void apply_prior(void *call, Surface *surface)
{
    weight_by_raster(surface, arg_datum(call, "prior"));
}

/* Sets the request's events, and its surface or its model and grid. */
static void read_profile(FunctionCallInfo fcinfo, CaseRequest *request)
{
    ModelRequest *asked = NEW_ZEROED(ModelRequest, 1);
    Surface *surface = NEW(Surface, 1);

    request->model = arg_report_model(fcinfo);
    for (int i = 0; profile_arguments[i]; i++)
        refuse_both(fcinfo, "surface", profile_arguments[i]);
    if (arg_surface(fcinfo, surface))
    {
        request->surface = surface;
        request->frame = &surface->grid.frame;
        request->events = arg_events(fcinfo, &asked->events) ? &asked->events : NULL;
        if (request->events)
            require_srid(request->frame, asked->events.frame.srid, "events");
    }
    else if (arg_request(fcinfo, request->model, asked))
    {
        request->events = &asked->events;
        request->frame = &asked->events.frame;
        request->model = asked->model;
        request->grid = asked->grid;
        request->background = arg_background(fcinfo, &asked->events);
    }
    if (!arg_missing(fcinfo, "prior"))
        request->prior = (Weighting){apply_prior, fcinfo};
}

static CaseFindings check_case(FunctionCallInfo fcinfo, RawSeries *series)
{
    static const char *const settings[] = {"surface", "model", "b",         "metric",
                                           "area",    "cells", "cell_size", "journeys"};
    CaseFindings findings = {0};

    for (size_t i = 0; i < lengthof(settings); i++)
        findings.settings_given |= !arg_missing(fcinfo, settings[i]);
    check_raw_series(series, case_findings_sink(&findings));
    for (size_t i = 0; i < findings.count && i < LISTED_FINDINGS; i++)
        findings.listed[i].message = utf8_of(findings.listed[i].message);
    return findings;
}

static EventCaption *listed_captions(const CaseFile *file)
{
    const RawSeries *series = file->request->series;
    EventCaption *captions = captions_of(series->particulars, series->element_count);

    for (int i = 0; captions && i < file->listed_count; i++)
    {
        int index = file->listed[i].ordinal - 1;

        captions[index].traits = traits_in_words(series->particulars[index].traits);
    }
    return captions;
}

SQL_FUNCTION(geoprof_report)
{
    Report report = {.heading = arg_heading(fcinfo), .reproject = reproject_points};
    Gazetteer basemap = {0};
    AddressBook addresses = {0};
    Datum *geometries = NULL;
    CaseRequest request = {.addresses = &addresses, .basemap = &basemap};
    CaseFile *file = NEW(CaseFile, 1);
    Markup page = {0};

    read_profile(fcinfo, &request);
    if (arg_missing(fcinfo, "events"))
        PG_RETURN_NULL();

    RawSeries series =
        read_raw_series(arg_datum(fcinfo, "events"), "events", arg_datum(fcinfo, "weights"));
    CaseFindings findings = check_case(fcinfo, &series);

    request.series = &series;
    if (request.frame)
    {
        addresses = arg_address_book(fcinfo, request.frame, request.events, &geometries);
        basemap = arg_basemap(fcinfo, request.frame);
    }
    study_case(&request, file);
    report.file = file;
    report.findings = &findings;
    report.captions = listed_captions(file);
    report.outlines = address_outlines(&file->people, geometries, request.frame);
    report.crs = request.frame ? crs_for_srid(request.frame->srid) : crs_plain();
    write_report(&page, &report);
    PG_RETURN_TEXT_P(cstring_to_text(page.text));
}
