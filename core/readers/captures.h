/* Sorts profiles into captures. A bundle may hold several runs, and they are never mixed. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/model/draft.h"

#include <msprof/plugin.h>

/* A job that claims more ranks than this is not believed. */
#define MSP_LARGEST_WORLD_SIZE (1 << 22)

/* What is remembered of a profile once it is sealed. */
typedef struct {
  MspProfile *profile; /* the model's own */
  gint64 start_ns;     /* null if it has no times */
  gint64 end_ns;
  gint32 first_step;
  gint32 world_size; /* as recorded, or the least that its groups call for; null if unknown */
  guint host_hash;
  guint64 host_uid; /* 0 if unknown */
  guint contents;   /* see siblings.h */
} MspSighting;

/* Call before @draft is sealed, and set the profile after. */
MspSighting msp_sighting_of (const MspDraft *draft);

/* Numbers the captures from 0, oldest first, and returns how many there are. */
gint32 msp_number_captures (GArray *sightings);

/* Reports the ranks that @capture lacks, and those whose times lie far from the others'. */
void msp_check_capture (const GArray *sightings, gint32 capture, const char *input,
                        MspDiagnostics *diagnostics);
