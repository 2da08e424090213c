/* What a saved model holds beside its blocks: what is known of each profile before captures are
 * told apart, and the diagnostics of reading. Entries go by name, and unknown ones are ignored. */
#pragma once

#include "core/model/saved/saved.h"
#include "core/readers/captures.h"

/* These two return a floating a{sv}. */
GVariant *msp_facts_describe_profile (const MspSighting *sighting, const MspProfile *profile,
                                      const MspBlock *block);
GVariant *msp_facts_describe_file (const char *const *origins, const char *const *file_patterns,
                                   const GPtrArray *diagnostics);

/* The texts of @profile are borrowed from @saved, and the sighting is not yet tied to it. */
gboolean msp_facts_read_profile (const MspSaved *saved, guint index, MspProfile *profile,
                                 MspSighting *sighting, GError **error);

/* Adds the diagnostics, with @prefix before the names of their files. */
gboolean msp_facts_read_diagnostics (const MspSaved *saved, const char *prefix,
                                     MspDiagnostics *diagnostics, GError **error);

/* Adds copies of the paths that were imported. */
void msp_facts_read_origins (const MspSaved *saved, GPtrArray *origins);

/* Whether extra files that fit @pattern were looked for. */
gboolean msp_facts_have_pattern (const MspSaved *saved, const char *pattern);

/* Checks every byte, as loading all of it would. */
gboolean msp_saved_validate (const MspSaved *saved, GError **error);

/* The same for a fuzzer: any bytes will do, and checksums are not compared. @error may be NULL. */
gboolean msp_saved_validate_bytes (const void *data, gsize size_bytes, GError **error);
