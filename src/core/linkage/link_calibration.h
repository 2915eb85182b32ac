/*
 * Learns a link model from solved crimes.
 */
#ifndef GEOPROF_LINK_CALIBRATION_H
#define GEOPROF_LINK_CALIBRATION_H

#include "core/linkage/pool.h"

/*
 * `series` gives each set of the pool's table the first set of its series. `model` comes in as the
 * default and keeps NaN for what the crimes do not show. False if no two crimes are linked.
 */
bool calibrate_links(Pool *pool, const int *series, LinkModel *model);

#endif
