/* One rank's matrix entries. PyTorch's profiler sums its operations up as picks, such as
 * `allreduce-top1`; msprof lists each operation, and the picks are made here. */
#pragma once

#include <msprof/sdk.h>

typedef struct {
  int32_t step;
  int32_t group_row;
  int32_t src_rank; /* local to the group */
  int32_t dst_rank;
  const char *name;
  const char *op_name;
  const char *transport;
  int64_t size_bytes;
  int64_t transit_ns;
} LocalLink;

typedef MSP_VEC (LocalLink) LocalLinks;

/* The two forms of the output name their picks differently. */
typedef enum {
  FORM_TEXT,
  FORM_DATABASE,
} FileForm;

LocalLinks read_links_with_picks (MspRun *run, const MspProfile *profile, FileForm form);

/* Whether an entry repeats one operation that a `-total` entry already holds. */
bool is_sample_pick (const char *name);
