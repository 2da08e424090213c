/* The commands of msprof-host, and its exit statuses. */
#pragma once

#include <glib.h>

typedef enum {
  MSP_EXIT_OK = 0,
  MSP_EXIT_FAIL_ON = 1,
  MSP_EXIT_USAGE = 2,
  MSP_EXIT_FAILURE = 3,
  MSP_EXIT_ANALYZER_FAILED = 4,
} MspExitStatus;

/* @arguments is NULL-terminated and starts with the command's name. A command that sets @error
 * returns MSP_EXIT_FAILURE; the caller prints the error, and takes the status from its code. */
typedef MspExitStatus (*MspCommandFunc) (char **arguments, GError **error);

MspExitStatus msp_command_advisor (char **arguments, GError **error);
MspExitStatus msp_command_analyze (char **arguments, GError **error);
MspExitStatus msp_command_auto_completion (char **arguments, GError **error);
MspExitStatus msp_command_capture (char **arguments, GError **error);
MspExitStatus msp_command_cluster (char **arguments, GError **error);
MspExitStatus msp_command_compare (char **arguments, GError **error);
MspExitStatus msp_command_export (char **arguments, GError **error);
MspExitStatus msp_command_import (char **arguments, GError **error);
MspExitStatus msp_command_inspect (char **arguments, GError **error);
MspExitStatus msp_command_plugin (char **arguments, GError **error);
MspExitStatus msp_command_monitor (char **arguments, GError **error);
MspExitStatus msp_command_sql (char **arguments, GError **error);
MspExitStatus msp_command_watch (char **arguments, GError **error);

/* Their names, as a list for people. */
char *msp_command_names (void);
