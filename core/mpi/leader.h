/* The pipeline as process 0 runs it: the team reads and maps, and it alone reduces and writes. */
#pragma once

#include "core/cli/pipeline.h"
#include "core/mpi/exchange.h"

/* As msp_pipeline_run (). */
MspExitStatus msp_leader_run (MspExchange *exchange, guint n_processes, const MspOptions *options,
                              const MspPipelineDefaults *defaults, GError **error);
