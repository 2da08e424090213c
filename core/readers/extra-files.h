/* The files that analyzers ask for by pattern. One may lie above the profiles that it belongs to,
 * which are sealed as soon as their own folder is done, so a walk of its own finds them first. */
#pragma once

#include "core/readers/load.h"

typedef struct MspExtraFiles MspExtraFiles;

/* Opens nothing unless @options has file patterns. What is left out gets a warning. */
MspExtraFiles *msp_extra_files_gather (const char *const *inputs, const MspLoadOptions *options,
                                       MspDiagnostics *diagnostics);
void msp_extra_files_free (MspExtraFiles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspExtraFiles, msp_extra_files_free)

/* Adds those of the profile that was read from @source. Any thread may call this. */
void msp_extra_files_add_to (const MspExtraFiles *self, const char *source, MspDraft *draft);
