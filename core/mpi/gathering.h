/* Has the team read the job, and makes of what they found the model that one host would have, but
 * that the blocks stay where they were read. */
#pragma once

#include "core/mpi/team.h"

/* Where a profile was read, and its number there. */
typedef struct {
  guint32 process;
  guint32 number;
} MspHome;

typedef struct {
  MspTeam *team;
  GHashTable *homes;     /* MspHome, by the model's own MspProfile */
  gboolean *has_profile; /* for each process */
  gboolean sees_all;     /* all input files are within reach of process 0 */
} MspGathering;

/* Borrows @team. */
MspGathering *msp_gathering_new (MspTeam *team);
void msp_gathering_free (MspGathering *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspGathering, msp_gathering_free)

/* As msp_load (), with the options that the team's own member has. */
MspModel *msp_gathering_load (MspGathering *self, MspDiagnostics *diagnostics, GError **error);

/* The one that holds the block of @profile, the model's own. */
guint msp_gathering_find_process (const MspGathering *self, const MspProfile *profile);
