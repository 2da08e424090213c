/* Sets of ranks or steps, spelt `0,2,8-15`. */
#pragma once

#include <glib.h>

typedef struct MspIdSet MspIdSet;

/* Fails with MSP_ERROR_USAGE. */
MspIdSet *msp_id_set_parse (const char *text, GError **error);
void msp_id_set_free (MspIdSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspIdSet, msp_id_set_free)

/* A NULL set holds every id. */
gboolean msp_id_set_contains (const MspIdSet *self, gint32 id);

/* Spells ascending, distinct @ids, with runs of three or more as ranges. */
char *msp_ids_to_text (const gint32 *ids, gsize n_ids);
