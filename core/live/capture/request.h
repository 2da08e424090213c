/* A request for a profile, as each profiler wants it spelt. */
#pragma once

#include "core/base/id-set.h"
#include "core/live/capture/switches.h"

#define MSP_NEXT_STEP (-1)

typedef struct {
  const MspSwitches *switches;
  gint64 start_step; /* the first that is recorded, or for torch_npu MSP_NEXT_STEP */
  gint64 step_count;
  const char *profile_dir; /* NULL leaves it to the job */
  const MspIdSet *ranks;   /* NULL for all; only torch_npu can choose */
} MspRequest;

/* The content of profiler_config.json, or the value of MS_PROFILER_OPTIONS. Fails with
 * MSP_ERROR_USAGE if the profiler would refuse or misread it. */
char *msp_request_to_json (const MspRequest *self, GError **error);

/* Whether @path has only characters that the profilers' checks let through. */
gboolean msp_request_path_is_plain (const char *path);
