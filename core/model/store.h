/* The few files that hold every block: a memfd up to the memory budget, then one on disk. */
#pragma once

#include "core/model/block.h"
#include "core/model/draft.h"

#define MSP_STORE_N_FILES 2

typedef struct {
  guint32 file;
  guint64 offset;
  guint64 size_bytes;
} MspExtent;

typedef struct MspStore MspStore;

MspStore *msp_store_new (guint64 memory_budget_bytes);
void msp_store_free (MspStore *self);

/* Seals @draft into a new extent. Any thread may call this. */
gboolean msp_store_add (MspStore *self, MspDraft *draft, MspExtent *extent, GError **error);

/* A hole in the file on disk, which takes no room until it is filled. That needs a frozen store. */
gboolean msp_store_reserve (MspStore *self, guint64 size_bytes, MspExtent *extent, GError **error);
gboolean msp_store_fill (MspStore *self, MspExtent extent, guint64 offset, GBytes *bytes,
                         GError **error);

/* As msp_store_add (), for a block of @size_bytes that @write makes. */
gboolean msp_store_add_written (MspStore *self, guint64 size_bytes, MspBlockWriteFunc write,
                                gpointer data, MspExtent *extent, GError **error);

/* Forbids further writing and maps the files. */
gboolean msp_store_freeze (MspStore *self, GError **error);

/* A frozen store over another process's files, whose descriptors it takes over. */
MspStore *msp_store_attach (const int files[MSP_STORE_N_FILES], GError **error);

/* -1 for a file that is not in use. */
int msp_store_get_file (const MspStore *self, guint file);

const MspBlock *msp_store_get_block (const MspStore *self, MspExtent extent);
