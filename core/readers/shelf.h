/* Keeps the rows of waiting fragments in a private file. Any thread may use it. */
#pragma once

#include "core/readers/reader.h"

typedef struct MspShelf MspShelf;

MspShelf *msp_shelf_new (void);
void msp_shelf_free (MspShelf *self);

gsize msp_fragment_size_bytes (const MspFragment *fragment);

/* Leaves @fragment without a draft; or as it is, if the file cannot be written. */
void msp_shelf_put (MspShelf *self, MspFragment *fragment);

/* The same for its parked file, if it has one and many such are open. */
void msp_shelf_put_parked (MspShelf *self, MspFragment *fragment);

/* Gives a fragment back what was put, and leaves any other alone. */
gboolean msp_shelf_restore (MspShelf *self, MspFragment *fragment, GError **error);
