#include "core/geometry/surface.h"

#include "core/host/host.h"

enum
{
    ALIGNMENT = 64
};

Surface surface_new(const Grid *grid, bool wide)
{
    size_t bytes = grid_cells(grid) * (wide ? sizeof(double) : sizeof(float));
    char *block = NEW(char, SURFACE_HEADROOM + ALIGNMENT + bytes);
    void *pixels = block + SURFACE_HEADROOM + -(uintptr_t)block % ALIGNMENT;

    return (Surface){.grid = *grid,
                     .narrow = wide ? NULL : pixels,
                     .wide = wide ? pixels : NULL,
                     .block = block};
}

void surface_free(Surface *surface)
{
    host_free(surface->block);
    surface->block = NULL;
    surface->narrow = NULL;
    surface->wide = NULL;
}

void surface_keep(Surface *surface, const uint8_t *inside)
{
    size_t columns = (size_t)surface->grid.columns;

    for (size_t start = 0; inside && start < grid_cells(&surface->grid); start += columns)
    {
        float *narrow = surface->narrow;
        double *wide = surface->wide;

        for (size_t cell = start; narrow && cell < start + columns; cell++)
            narrow[cell] = inside[cell] ? narrow[cell] : NAN;
        for (size_t cell = start; wide && cell < start + columns; cell++)
            wide[cell] = inside[cell] ? wide[cell] : (double)NAN;
        surface->complete = false;
        host_tick();
    }
}

void surface_convert(Surface *surface, bool wide)
{
    if (wide == (surface->wide != NULL))
        return;

    Surface converted = surface_new(&surface->grid, wide);
    size_t columns = (size_t)surface->grid.columns;

    for (size_t start = 0; start < grid_cells(&surface->grid); start += columns)
    {
        for (size_t cell = start; cell < start + columns; cell++)
            surface_set(&converted, cell, surface_at(surface, cell));
        host_tick();
    }
    converted.complete = surface->complete;
    surface_free(surface);
    *surface = converted;
}
