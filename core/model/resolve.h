/* What the core works out once for all plugins, whatever the format. Readers fill in what their
 * files state, and every link or figure that they leave null is derived here where it can be. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/id-set.h"
#include "core/model/draft.h"

typedef struct {
  gint32 rank;
  const char *source; /* names the profile in diagnostics */
  MspDiagnostics *diagnostics;
} MspResolveContext;

/* The name of metadata that is `compute` or `communication` if such work was not recorded. What
 * else the device did, and how long it was idle, is then unknown. */
#define MSP_TIMELINE_LACKS "timeline.lacks"

void msp_draft_resolve (MspDraft *self, const MspResolveContext *context);

/* Drops from a resolved draft the steps that are not in @steps, and all outside the others. */
void msp_draft_keep_steps (MspDraft *self, const MspIdSet *steps);

/* The stages of msp_draft_resolve (), in order. */
void msp_resolve_spans (MspDraft *self, const MspResolveContext *context);
void msp_resolve_kernel_kinds (MspDraft *self);
void msp_resolve_counters (MspDraft *self, const MspResolveContext *context);
void msp_resolve_cube_use (MspDraft *self);
void msp_note_fused_communication (const MspDraft *self, const MspResolveContext *context);
void msp_resolve_collectives (MspDraft *self);
void msp_resolve_groups (MspDraft *self, gint32 rank);
void msp_resolve_host_tree (MspDraft *self);
void msp_resolve_launches (MspDraft *self);
void msp_resolve_collective_calls (MspDraft *self);
void msp_resolve_waits (MspDraft *self);
void msp_resolve_steps (MspDraft *self);
void msp_resolve_breakdown (MspDraft *self, const MspResolveContext *context);
void msp_resolve_ledger (MspDraft *self);

/* The year 2096, and 30 days: times beyond these, either way, are taken for damage. */
#define MSP_LATEST_START_NS G_GINT64_CONSTANT (4000000000000000000)
#define MSP_LONGEST_DUR_NS (G_GINT64_CONSTANT (30) * 24 * 3600 * 1000000000)

/* 16 TiB: likewise for sizes. */
#define MSP_LARGEST_SIZE_BYTES (G_GINT64_CONSTANT (1) << 44)

/* Every other `_ns` column is a point in time. */
gboolean msp_time_is_duration (const char *column);

static inline gboolean
msp_span_is_known (gint64 start_ns, gint64 dur_ns)
{
  return start_ns != MSP_NULL_I64 && dur_ns != MSP_NULL_I64;
}
