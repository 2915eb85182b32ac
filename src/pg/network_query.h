/*
 * Turns the user's `streets` query into a network.
 *
 * Building a network takes far longer than running the query. So the query runs at every call, and
 * the last network is used again if the rows are the same, byte for byte. Whatever makes them
 * differ, be it a volatile function, a change to a table, a role or a search_path, is thus seen.
 */
#ifndef GEOPROF_NETWORK_QUERY_H
#define GEOPROF_NETWORK_QUERY_H

#include "postgres.h"

#include "fmgr.h"

#include "core/network/graph.h"

/*
 * The network of the argument `streets`, which must be in the frame's SRID. It lasts until the next
 * call, or the end of the statement.
 */
Network arg_network(FunctionCallInfo fcinfo, const Frame *frame);

#endif
