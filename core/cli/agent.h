/* msprof-analyze's --agent: one line of JSON on stdout in place of the summary. */
#pragma once

#include "core/cli/pipeline.h"

/* Runs the pipeline, which writes its files as usual, and prints the status. */
MspExitStatus msp_agent_run (const MspOptions *options, MspPipelineDefaults defaults,
                             GError **error);

/* Writes no files: the sheets of the analyzers' workbooks go into the line instead. */
MspExitStatus msp_agent_run_for_sheets (const MspOptions *options, MspPipelineDefaults defaults,
                                        GError **error);
