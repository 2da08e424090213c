#include "core/cli/watch/patience.h"

#define DEFAULT_INTERVAL_S 2
#define DEFAULT_SETTLE_S 10
#define DEFAULT_TIMEOUT_S 300
#define MIN_INTERVAL_US 1000

void
msp_patience_flags_clear (MspPatienceFlags *self)
{
  g_free (self->interval);
  g_free (self->settle);
  g_free (self->timeout);
}

gboolean
msp_patience_parse (const MspPatienceFlags *flags, MspArrivalOptions *options, gint64 *interval_us,
                    GError **error)
{
  *interval_us = (gint64)DEFAULT_INTERVAL_S * G_USEC_PER_SEC;
  options->settle_us = (gint64)DEFAULT_SETTLE_S * G_USEC_PER_SEC;
  options->timeout_us = (gint64)DEFAULT_TIMEOUT_S * G_USEC_PER_SEC;
  if (!msp_parse_seconds ("--interval", flags->interval, interval_us, error)
      || !msp_parse_seconds ("--settle", flags->settle, &options->settle_us, error)
      || !msp_parse_seconds ("--timeout", flags->timeout, &options->timeout_us, error))
    return FALSE;
  *interval_us = MAX (*interval_us, MIN_INTERVAL_US);
  return TRUE;
}
