/* What one process sees of its inputs, in units that must each be read by a single process: the
 * folder of a profile, an archive, or a trace that stands alone. No file is opened for this. */
#pragma once

#include "core/readers/intake.h"

typedef struct MspUnits MspUnits;

/* An input that is there but cannot be opened goes to @diagnostics. Only one process of a job
 * @takes_streams: standard input and pipes. */
MspUnits *msp_units_list (const char *const *inputs, gboolean takes_streams,
                          MspDiagnostics *diagnostics);
void msp_units_free (MspUnits *self);

/* A floating MSP_MPI_LISTING. Two processes give a unit the same key if they see the very same
 * files, under whatever path. */
GVariant *msp_units_describe (const MspUnits *self);

/* Takes an MspVerdict for each unit. What it returns is borrowed until the next call. */
MspShare msp_units_allot (MspUnits *self, const guint8 *verdicts);

/* After that: the inputs to walk, borrowed like the share, and whether any part of the one at
 * @position among them is this process's. */
const char *const *msp_units_inputs (const MspUnits *self);
gboolean msp_units_has_share (const MspUnits *self, guint position);

/* The number of the unit that holds a profile's @source, or G_MAXUINT32. */
guint32 msp_units_find (const MspUnits *self, const char *source);
