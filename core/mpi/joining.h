/* Joins what the processes read of one side, the inputs or the baseline. */
#pragma once

#include "core/mpi/allotment.h"
#include "core/mpi/gathering.h"

/* @answers holds each process's MSP_MPI_HARVEST. Their profiles go to the model of the team's own
 * member and to @sightings. Copies of one profile on several machines count once, and different
 * profiles with one path are told apart by their machines. */
gboolean msp_join_finds (MspGathering *gathering, const MspAllotment *allotment,
                         const GPtrArray *answers, GArray *sightings, MspDiagnostics *diagnostics,
                         GError **error);
