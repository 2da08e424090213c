/* From the chosen fragments of one profile to one draft. */
#pragma once

#include "core/readers/reader.h"

typedef struct {
  const char *source;
  gboolean has_siblings; /* other devices also use the fragments that name no device */
  MspDiagnostics *diagnostics;
} MspCombining;

/* Uses up the drafts of @chosen, which is not empty. */
MspDraft *msp_combine_fragments (const MspCombining *self, const GPtrArray *chosen);

/* The fragment's draft, or a copy if another device needs it too. */
MspDraft *msp_combining_take_draft (const MspCombining *self, MspFragment *fragment);
