/*
 * Keeps track of the room on a map, so that no label overlaps a mark or another label.
 * Boxes are in pixels, so `bottom` is the upper edge.
 */
#ifndef GEOPROF_SHEET_H
#define GEOPROF_SHEET_H

#include "core/pictures/view.h"

#define MARK_RADIUS 5
#define LABEL_SIZE 11.5

/* Attributes that set text off from any shade. */
#define HALO "stroke='#fff' stroke-width='3' stroke-linejoin='round' paint-order='stroke'"

enum
{
    MAP_LABEL_CHARACTERS = 28
};

typedef struct
{
    Markup *svg;
    const View *view;
    Box *taken;
    size_t taken_count, taken_capacity;
    bool no_leaders;    /* labels stand only beside their marks */
    size_t first_label; /* in `taken`; marks come before */
} Sheet;

Box box_around(Point middle, double half_width, double half_height);
bool boxes_meet(Box one, Box other);

void sheet_take(Sheet *sheet, Box box);

/* Whether a box is on the map, and meets nothing that is taken. */
bool sheet_has_room(const Sheet *sheet, Box box);

/* Tries beside the mark, then farther out with a line to it. False if there is no room. */
bool put_label(Sheet *sheet, Point mark, const char *text, const char *ink);

#endif
