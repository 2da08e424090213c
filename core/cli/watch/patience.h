/* The flags that say how long to wait for files, which `watch` and `capture --wait` share. */
#pragma once

#include "core/cli/invocation.h"
#include "core/live/watch/arrivals.h"

typedef struct {
  char *interval;
  char *settle;
  char *timeout;
} MspPatienceFlags;

void msp_patience_flags_clear (MspPatienceFlags *self);

#define MSP_OWN_VALUE(command, name, target, placeholder)                                          \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME, target, "cli." command ".option." name, placeholder         \
  }
#define MSP_OWN_FLAG(command, name, target)                                                        \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_NONE, target, "cli." command ".option." name, NULL                    \
  }
#define MSP_PATIENCE_ENTRIES(flags)                                                                \
  MSP_OWN_VALUE ("watch", "interval", &(flags)->interval, "SECONDS"),                              \
      MSP_OWN_VALUE ("watch", "settle", &(flags)->settle, "SECONDS"),                              \
      MSP_OWN_VALUE ("watch", "timeout", &(flags)->timeout, "SECONDS")

/* Sets the times of @options. These fail with MSP_ERROR_USAGE. */
gboolean msp_patience_parse (const MspPatienceFlags *flags, MspArrivalOptions *options,
                             gint64 *interval_us, GError **error);

/* These leave their result alone if @text is NULL. */
gboolean msp_parse_seconds (const char *flag, const char *text, gint64 *value_us, GError **error);
gboolean msp_parse_positive (const char *flag, const char *text, gint64 *value, GError **error);

/* Takes @text, and prints it as a line of standard error. */
void msp_tell (char *text);
