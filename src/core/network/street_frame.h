/*
 * The frame in which a network is built. Each series has a frame of its own, so a network that is
 * to serve many needs one that depends only on the streets.
 */
#ifndef GEOPROF_NETWORK_STREET_FRAME_H
#define GEOPROF_NETWORK_STREET_FRAME_H

#include "core/geometry/frame.h"

/*
 * The frame at `center`, if it measures the ground around the series as the series' own frame does,
 * and otherwise that one. It may call the host.
 */
Frame street_frame(const Crs *crs, Point center, const Frame *series);

/* Whether a network that was built in one frame is the same in the other. */
bool frames_equal(const Frame *a, const Frame *b);

#endif
