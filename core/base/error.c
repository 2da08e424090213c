#include "core/base/error.h"

GQuark
msp_error_quark (void)
{
  return g_quark_from_static_string ("msp-error");
}

void
msp_error_add_code (GError **error, const char *code)
{
  if (error == NULL || *error == NULL)
    return;

  g_autofree char *valid = g_utf8_make_valid ((*error)->message, -1);

  if (g_regex_match_simple (" \\[[a-z]+\\.[a-z-]+\\]$", valid, 0, 0))
    return;

  g_autofree char *message = (*error)->message;

  (*error)->message = g_strdup_printf ("%s [%s]", message, code);
}

void
msp_error_ensure_code (GError **error)
{
  if (g_error_matches (*error, MSP_ERROR, MSP_ERROR_USAGE))
    msp_error_add_code (error, "usage.invalid");
  else if (g_error_matches (*error, MSP_ERROR, MSP_ERROR_LIMIT))
    msp_error_add_code (error, "limit.passed");
  else if (g_error_matches (*error, MSP_ERROR, MSP_ERROR_OUTPUT))
    msp_error_add_code (error, "output.failed");
  else if (g_error_matches (*error, MSP_ERROR, MSP_ERROR_PLUGIN))
    msp_error_add_code (error, "plugin.failed");
  else
    msp_error_add_code (error, "input.unusable");
}
