/*
 * Reads which model a call asks for, and on which map.
 */
#ifndef GEOPROF_MODEL_READER_H
#define GEOPROF_MODEL_READER_H

#include "postgres.h"

#include "fmgr.h"

#include "core/models/profile.h"

/* A model, the series to fit it to, and the map to plan. */
typedef struct
{
    Model model;
    Events events;
    GridOptions grid;
} ModelRequest;

/* The arguments b, f, g, metric, combine and decay. */
ProfileOptions *arg_profile_options(FunctionCallInfo fcinfo);

/* The argument `model`. Without one, the profile that arg_profile_options gives. */
Model arg_model(FunctionCallInfo fcinfo);

/* The `model` of geoprof_bayes or geoprof_forecast, which may name only `own_kind`. */
Model arg_bayes_model(FunctionCallInfo fcinfo, const char *own_kind);

/* A polygonal `area` in the frame's SRID, unwrapped. NULL for NULL. */
const Shape *arg_area(FunctionCallInfo fcinfo, const Frame *frame);

/* The arguments area, cell_size and cells. With a NULL `frame` it only checks the last two. */
GridOptions arg_grid(FunctionCallInfo fcinfo, const Frame *frame);

/* The events, journeys and grid for `model`. False if there is no usable event. */
bool arg_request(FunctionCallInfo fcinfo, Model model, ModelRequest *request);

/* The surface of `model` for the call's events, grid and scale. False if the series is too thin. */
bool arg_model_surface(FunctionCallInfo fcinfo, Model model, Surface *surface);

/* The same as a function's result: a raster, or NULL. */
Datum model_raster(FunctionCallInfo fcinfo, Model model);

#endif
