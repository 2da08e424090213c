/* What the profiles of one capture tell about each other. */
#pragma once

#include "core/readers/captures.h"

/* Which of the files that a profile may lack it has, as bits. */
guint msp_siblings_contents_of (const MspDraft *draft);

/* Where no device of an Ascend capture has a rank, numbers them by host and device. */
void msp_siblings_assume_ranks (const GArray *sightings);

/* One warning for each kind of file that some ranks of @capture have and others lack. */
void msp_siblings_report_gaps (const GArray *sightings, gint32 capture, const char *input,
                               MspDiagnostics *diagnostics);
