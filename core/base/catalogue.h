/* The texts that users read, by id, in one language. Once loaded, any thread may read it. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

typedef struct MspCatalogue MspCatalogue;

/* Merges every `messages/<language>/<part>.json` of @config_dirs (NULL-terminated; later ones win)
 * over the English ones. Fails with MSP_ERROR_USAGE. */
MspCatalogue *msp_catalogue_load (const char *const *config_dirs, const char *language,
                                  GError **error);
void msp_catalogue_free (MspCatalogue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspCatalogue, msp_catalogue_free)

/* An empty one, for msp_catalogue_add (). */
MspCatalogue *msp_catalogue_new (const char *language);
void msp_catalogue_add (MspCatalogue *self, const char *id, const char *pattern);

/* All texts as one floating `ay`, which another process can use at once: as a dictionary they cost
 * each worker a millisecond. A catalogue made from that borrows it, and takes no additions. */
GVariant *msp_catalogue_pack (const MspCatalogue *self);
MspCatalogue *msp_catalogue_new_packed (const char *language, GVariant *packed);

/* Calls @function with each id and its template, in no particular order. */
void msp_catalogue_foreach (const MspCatalogue *self, GHFunc function, gpointer user_data);

const char *msp_catalogue_language (const MspCatalogue *self);

/* The unfilled template, or NULL. */
const char *msp_catalogue_lookup (const MspCatalogue *self, const char *id);

/* Replaces `{name}`, `{name:ms}` (of microseconds), `{name:%}` (of a share) and `{name:bytes}`.
 * A null field reads as "unknown"; braces that name no field stay as they are. */
char *msp_catalogue_fill (const MspCatalogue *self, const char *pattern, const MspField *fields,
                          guint32 n_fields);

/* The filled template of @id, or NULL if there is none. */
char *msp_catalogue_format (const MspCatalogue *self, const char *id, const MspField *fields,
                            guint32 n_fields);

/* Appends @value as `{name:<style>}` would show it; @style may be empty. */
void msp_catalogue_append_value (const MspCatalogue *self, GString *text, MspCell value,
                                 const char *style);
