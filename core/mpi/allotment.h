/* Decides which process reads which unit: one of those that see it, so that all have about as many
 * bytes to read. */
#pragma once

#include "core/base/id-set.h"

typedef struct MspAllotment MspAllotment;

/* @listings holds each process's MSP_MPI_LISTING. @ranks may be NULL. */
MspAllotment *msp_allotment_new (const GPtrArray *listings, const MspIdSet *ranks);
void msp_allotment_free (MspAllotment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspAllotment, msp_allotment_free)

/* A floating `ay`: an MspVerdict for each unit that @process listed. */
GVariant *msp_allotment_verdicts (const MspAllotment *self, guint process);

/* FALSE for a job of one unit, such as an archive, whose reader can tell more of its ranks. */
gboolean msp_allotment_settles_ranks (const MspAllotment *self);

gboolean msp_allotment_sees_all (const MspAllotment *self, guint process);
/* Whether @process sees a unit that it is not to read. */
gboolean msp_allotment_has_spared (const MspAllotment *self, guint process);

/* Whether any one process sees both units, each named by a process and its number there. */
gboolean msp_allotment_are_seen_together (const MspAllotment *self, guint process, guint32 unit,
                                          guint other_process, guint32 other_unit);
