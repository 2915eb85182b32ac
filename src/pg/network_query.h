/*
 * Runs the user's `streets` query, read-only and with the user's own rights and search_path.
 */
#ifndef GEOPROF_NETWORK_QUERY_H
#define GEOPROF_NETWORK_QUERY_H

#include "postgres.h"

#include "fmgr.h"

#include "core/network/graph.h"

/* The network that a text argument selects. It must be in the frame's SRID. */
Network arg_network(FunctionCallInfo fcinfo, const Frame *frame);

#endif
