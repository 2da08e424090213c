/* The main job: load, analyse, merge, write. Every command that runs analyzers goes through it. */
#pragma once

#include "core/cli/commands.h"
#include "core/cli/options.h"

/* What a command does differently when the user has not said. */
typedef struct {
  const char *output_dir;
  const char *formats; /* NULL writes only the analyzers' exports */
} MspPipelineDefaults;

/* Prints the summary and the diagnostics. Returns as an MspCommandFunc does. */
MspExitStatus msp_pipeline_run (const MspOptions *options, const MspPipelineDefaults *defaults,
                                GError **error);
