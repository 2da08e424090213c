/* The flags that say how long to wait for files, which `watch` and `capture --wait` share. */
#pragma once

#include "core/cli/invocation.h"
#include "core/cli/own-flags.h"
#include "core/live/watch/arrivals.h"

typedef struct {
  char *interval;
  char *settle;
  char *timeout;
} MspPatienceFlags;

void msp_patience_flags_clear (MspPatienceFlags *self);

#define MSP_PATIENCE_ENTRIES(flags)                                                                \
  MSP_OWN_VALUE ("watch", "interval", &(flags)->interval, "SECONDS"),                              \
      MSP_OWN_VALUE ("watch", "settle", &(flags)->settle, "SECONDS"),                              \
      MSP_OWN_VALUE ("watch", "timeout", &(flags)->timeout, "SECONDS")

/* Sets the times of @options. Fails with MSP_ERROR_USAGE. */
gboolean msp_patience_parse (const MspPatienceFlags *flags, MspArrivalOptions *options,
                             gint64 *interval_us, GError **error);
