/* From the fragments of one folder to its profiles. */
#pragma once

#include "core/readers/reader.h"

#include <msprof/plugin.h>

/* @profile has its rank, device, format, platform, source and damage count. */
typedef gboolean (*MspProfileFunc) (MspProfile *profile, MspDraft *draft, gpointer data,
                                    GError **error);

/* Calls @func for each profile, using up the fragments' drafts. */
gboolean msp_assemble (const char *root, GPtrArray *fragments, MspDiagnostics *diagnostics,
                       MspProfileFunc func, gpointer data, GError **error);
