/* What a selection holds. */
#pragma once

#include "core/host/host.h"

typedef struct {
  const MspAnalyzerInfo *analyzer;
  gboolean is_requested;
  MspTableSet tables;       /* those declared, configured, or in no need of either */
  GPtrArray *dependencies;  /* MspSelected, all earlier in the selection */
  const char *missing_name; /* a needed analyzer that is not installed */
  char *cycle;              /* such as `a -> b -> a`, if it needs its own results */
} MspSelected;

struct MspSelection {
  GPtrArray *items; /* MspSelected */
};
