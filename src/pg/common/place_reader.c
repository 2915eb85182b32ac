#include "pg/common/place_reader.h"

#include "core/host/host.h"

RankedPlace *read_ranked_places(ArrayCursor *cursor, const Surface *surface, size_t *count)
{
    RankedPlace *places = NEW(RankedPlace, cursor->count);

    for (*count = 0; cursor_next_place(cursor, &surface->grid.frame);)
        places[(*count)++] = place_on_surface(surface, &cursor->shape, cursor->ordinal);
    rank_places(places, *count);
    return places;
}
