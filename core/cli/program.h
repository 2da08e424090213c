/* What surrounds a command in each of our executables. */
#pragma once

#include "core/cli/commands.h"

/* Sets the process up, runs @command, prints its error, and returns the status to exit with. */
MspExitStatus msp_program_run (MspCommandFunc command, char **arguments);
