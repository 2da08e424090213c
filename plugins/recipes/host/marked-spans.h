/* The stretches of a profile that the user marked: ranges, and pairs of `X_start` and `X_stop`. */
#pragma once

#include <msprof/sdk.h>

typedef enum {
  LAYER_FRAMEWORK,
  LAYER_RUNTIME,
  LAYER_DEVICE,
  N_LAYERS,
} Layer;

typedef struct {
  const char *name; /* unique within its step */
  int32_t step;     /* 0 outside the marked steps */
  int64_t start_ns;
  int64_t dur_ns[N_LAYERS]; /* null where the layer did not record it */
} MarkedSpan;

typedef MSP_VEC (MarkedSpan) MarkedSpans;

/* In start order. */
MarkedSpans find_marked_spans (MspRun *run, const MspProfile *profile);
