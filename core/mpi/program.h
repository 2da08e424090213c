/* msprof-host-mpi over any transport. */
#pragma once

#include "core/cli/commands.h"
#include "core/mpi/transport.h"

/* Every process of the job calls this once. That of process 0 is the job's status; the others
 * return MSP_EXIT_OK, having told it of their failures. */
MspExitStatus msp_mpi_program_run (MspTransport *transport, char **arguments);
