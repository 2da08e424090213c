/* The parts of `msprof-host plugin`. */
#pragma once

#include "core/cli/commands.h"
#include "core/cli/options.h"

MspExitStatus msp_plugin_list (char **arguments, GError **error);
MspExitStatus msp_plugin_new (char **arguments, GError **error);
MspExitStatus msp_plugin_check (char **arguments, GError **error);

/* Describes the analyzers that @options names with --plugins, for --help. */
gboolean msp_plugin_print_help (const MspOptions *options, GError **error);

#define MSP_PLUGIN_PATH_ENTRY(options)                                                             \
  {                                                                                                \
    "plugin-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).plugin_paths,                     \
        "cli.option.plugin-path", "DIR"                                                            \
  }
