/* The profiles of a run and the files that hold their blocks, shared read-only with workers. */
#pragma once

#include "core/model/block.h"
#include "core/model/draft.h"

#include <msprof/plugin.h>

/* The role of a profile of another capture, which no analyzer sees. */
#define MSP_ROLE_NONE 0u
/* That of a profile which was not chosen. Freezing removes it. */
#define MSP_ROLE_LEFT_OUT G_MAXUINT32

/* A memfd up to the memory budget, then an unlinked file on disk. */
#define MSP_MODEL_MAX_FILES 2

typedef struct MspModel MspModel;

/* Blocks past their share of the budget, which is that of the whole run, go to disk. */
MspModel *msp_model_new (guint64 memory_budget_bytes);
void msp_model_free (MspModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspModel, msp_model_free)

/* Seals @draft into a block, emptying it. Any thread may call this. Returns the model's own copy
 * of @profile, whose numbers may be changed until the model is frozen. */
MspProfile *msp_model_add (MspModel *self, const MspProfile *profile, MspDraft *draft,
                           GError **error);

/* The same for a profile that was sealed elsewhere, whose block of @size_bytes @write makes. */
MspProfile *msp_model_add_written (MspModel *self, const MspProfile *profile, guint64 size_bytes,
                                   MspBlockWriteFunc write, gpointer data, GError **error);

/* The same for a profile that is left out, and so needs no block. */
MspProfile *msp_model_add_left_out (MspModel *self, const MspProfile *profile);

/* The same for a profile whose block, of @size_bytes, is in another process. With a size of 0
 * nothing of the block may be asked for. One thread only. */
MspProfile *msp_model_add_absent (MspModel *self, const MspProfile *profile, guint64 size_bytes,
                                  GError **error);

/* @profile is a model's own copy. */
guint64 msp_model_block_size_bytes (const MspProfile *profile);

/* Orders and numbers the profiles, those without a role last, and forbids further writing.
 * Everything below needs a frozen model. */
gboolean msp_model_freeze (MspModel *self, GError **error);

/* The profiles that have a role; targets come first. */
guint msp_model_profile_count (const MspModel *self);
/* Those, and the ones without a role after them. */
guint msp_model_total_count (const MspModel *self);

const MspProfile *msp_model_profile (const MspModel *self, guint index);
/* This fetches the block of an absent profile, which only the main thread may do. */
const MspBlock *msp_model_block (const MspModel *self, guint index);
/* The same, for its row counts, its texts and @tables alone. */
const MspBlock *msp_model_block_with (const MspModel *self, guint index, MspTableSet tables);
/* The block, for its row counts and the numbers in `steps` alone. Nothing is fetched. */
const MspBlock *msp_model_outline (const MspModel *self, guint index);

/* Has the texts and @tables of an absent profile filled in, or ends the process. */
typedef void (*MspFetchFunc) (guint index, MspTableSet tables, gpointer user_data);
void msp_model_set_fetch_func (MspModel *self, MspFetchFunc fetch, gpointer user_data);
/* All for an absent profile, less those that were fetched or noted as filled; else none. */
MspTableSet msp_model_absent_tables (const MspModel *self, guint index);
void msp_model_note_filled (MspModel *self, guint index, MspTableSet tables);
gboolean msp_model_fill (MspModel *self, guint index, guint64 offset, GBytes *bytes,
                         GError **error);

/* What a worker needs to see the same model: a floating description, and descriptors that stay
 * the model's own (-1 for a file not in use). */
GVariant *msp_model_describe (const MspModel *self);
void msp_model_get_files (const MspModel *self, int files[MSP_MODEL_MAX_FILES]);

/* The worker's side. Takes over the descriptors. */
MspModel *msp_model_attach (GVariant *description, const int files[MSP_MODEL_MAX_FILES],
                            GError **error);
