/* Flags that belong to one command, and their values. */
#pragma once

#include <glib.h>

/* GOptionEntry items, whose help is the catalogue's `cli.<command>.option.<name>`. */
#define MSP_OWN_VALUE(command, name, target, placeholder)                                          \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_FILENAME, target, "cli." command ".option." name, placeholder         \
  }
#define MSP_OWN_FLAG(command, name, target)                                                        \
  {                                                                                                \
    name, 0, 0, G_OPTION_ARG_NONE, target, "cli." command ".option." name, NULL                    \
  }

/* These leave their result alone if @text is NULL, and fail with MSP_ERROR_USAGE. */
gboolean msp_parse_seconds (const char *flag, const char *text, gint64 *value_us, GError **error);
gboolean msp_parse_positive (const char *flag, const char *text, gint64 *value, GError **error);
