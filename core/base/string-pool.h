/* Interned strings with dense ids, laid out as the ABI's MspStrings.
 * GStringChunk and GQuark have neither dense ids nor a relocatable layout, and take no lengths. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

typedef struct MspStringPool MspStringPool;

MspStringPool *msp_string_pool_new (void);
void msp_string_pool_free (MspStringPool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspStringPool, msp_string_pool_free)

/* @text need not end in NUL and must not point into the pool. Bytes that are not UTF-8, and NULs,
 * become U+FFFD. The empty text has an id of its own. */
MspTextId msp_string_pool_add (MspStringPool *self, const char *text, gsize length);

/* The same for a C string; NULL gives MSP_NULL_TEXT. */
MspTextId msp_string_pool_add_string (MspStringPool *self, const char *text);

/* MSP_NULL_TEXT if the pool lacks it. */
MspTextId msp_string_pool_find (const MspStringPool *self, const char *text);

/* These two are valid until the next addition. */
const char *msp_string_pool_get (const MspStringPool *self, MspTextId id);
MspStrings msp_string_pool_view (const MspStringPool *self);

gsize msp_string_pool_size_bytes (const MspStringPool *self);

/* How many additions held invalid UTF-8. */
guint64 msp_string_pool_repair_count (const MspStringPool *self);

/* TRUE once a text was turned into MSP_NULL_TEXT because the pool had reached 4 GiB. */
gboolean msp_string_pool_has_overflowed (const MspStringPool *self);

/* For a pool that takes over the texts of @other, and so also lacks those that it lost. */
void msp_string_pool_inherit_overflow (MspStringPool *self, const MspStringPool *other);
