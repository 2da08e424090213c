/* Making an MspAnalyzerInfo. */
#pragma once

#include "core/host/registry.h"

/* From a MSP_WIRE_ANALYZER. Fails with MSP_ERROR_PLUGIN, saying what is wrong with it. */
MspAnalyzerInfo *msp_analyzer_info_new (GVariant *descriptor, const char *path, GError **error);

/* One without any needs, named after the file: `acme` for `libacme.so`. */
MspAnalyzerInfo *msp_analyzer_info_new_stand_in (const char *path);

void msp_analyzer_info_free (MspAnalyzerInfo *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspAnalyzerInfo, msp_analyzer_info_free)

/* The distinct file patterns of a list of MspAnalyzerInfo, ending in NULL. */
char **msp_analyzers_file_patterns (const GPtrArray *analyzers);
