/* What the names of collectives and groups say. */
#pragma once

#include <glib.h>

/* The decimal hash by which Ascend's files know the group with this id string. */
char *msp_group_hash (const char *group_name);

/* `allreduce` for `hcom_allReduce__271_0_1` or `ncclKernel_AllReduce_RING_LL_Sum_float`. */
char *msp_collective_type (const char *name);

gboolean msp_collective_type_is_p2p (const char *type);

/* The last three digits of the group's hash, which HCCL puts in a name; -1 if it has none. */
int msp_collective_hash_suffix (const char *name);
