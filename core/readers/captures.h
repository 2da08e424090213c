/* What is known of a capture's profiles, and what the capture lacks. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/id-set.h"
#include "core/model/model.h"

#include <msprof/plugin.h>

/* A job that claims more ranks than this is not believed. */
#define MSP_LARGEST_WORLD_SIZE (1 << 22)

/* What is remembered of a profile once it is sealed. */
typedef struct {
  MspProfile *profile; /* the model's own */
  gint64 start_ns;     /* null if it has no times */
  gint64 end_ns;
  gint32 first_step; /* these two as recorded, whatever --steps keeps */
  gint32 last_step;
  gboolean lacks_chosen_steps;
  gint32 world_size; /* as recorded, or the least that its groups call for; null if unknown */
  guint assumed_rank_count; /* of its capture; 0 if its rank was recorded */
  guint host_hash;
  guint64 host_uid; /* 0 if unknown */
  guint contents;   /* see siblings.h */
} MspSighting;

/* Call before @draft is sealed, and set the profile after. */
MspSighting msp_sighting_of (const MspDraft *draft);

/* Reports those of @ranks that @capture lacks, and profiles whose times lie far from the others'.
 */
void msp_check_capture (const GArray *sightings, gint32 capture, const MspIdSet *ranks,
                        const char *input, MspDiagnostics *diagnostics);
