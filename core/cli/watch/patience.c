#include "core/cli/watch/patience.h"

#include "core/base/error.h"
#include "core/report/text.h"

#include <stdio.h>

#define DEFAULT_INTERVAL_S 2
#define DEFAULT_SETTLE_S 10
#define DEFAULT_TIMEOUT_S 300
#define MIN_INTERVAL_US 1000
#define MAX_SECONDS 1e9

void
msp_patience_flags_clear (MspPatienceFlags *self)
{
  g_free (self->interval);
  g_free (self->settle);
  g_free (self->timeout);
}

gboolean
msp_parse_seconds (const char *flag, const char *text, gint64 *value_us, GError **error)
{
  if (text == NULL)
    return TRUE;

  char *end = NULL;
  double seconds = g_ascii_strtod (text, &end);

  if (end == text || *end != '\0' || !(seconds >= 0 && seconds <= MAX_SECONDS))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                   "%s: '%s' is not a number of seconds, such as 30 or 0.5", flag, text);
      return FALSE;
    }
  *value_us = (gint64)(seconds * G_USEC_PER_SEC);
  return TRUE;
}

gboolean
msp_parse_positive (const char *flag, const char *text, gint64 *value, GError **error)
{
  if (text == NULL || g_ascii_string_to_signed (text, 10, 1, G_MAXINT32, value, NULL))
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s: '%s' is not a whole number from 1 to %d",
               flag, text, G_MAXINT32);
  return FALSE;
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

void
msp_tell (char *text)
{
  g_autofree char *safe = msp_text_neutralize (text);

  fprintf (stderr, "msprof-host: %s\n", safe);
  g_free (text);
}
