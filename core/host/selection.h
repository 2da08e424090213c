/* What a selection holds. */
#pragma once

#include "core/host/host.h"

typedef struct {
  const MspAnalyzerInfo *analyzer;
  gboolean is_requested;
  GPtrArray *dependencies;  /* MspSelected, all earlier in the selection */
  const char *missing_name; /* a needed analyzer that is not installed */
  char *cycle;              /* such as `a -> b -> a`, if it needs its own results */
} MspSelected;

struct MspSelection {
  GPtrArray *items; /* MspSelected */
};

/* What it declared, and what needs no declaring. */
MspTableSet msp_analyzer_tables (const MspAnalyzerInfo *analyzer);
