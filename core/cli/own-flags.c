#include "core/cli/own-flags.h"

#include "core/base/error.h"

#include <math.h>

#define MAX_SECONDS 1e9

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
  *value_us = llround (seconds * G_USEC_PER_SEC);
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
