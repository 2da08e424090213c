/* Sealed profiles as a file that outlives a release and may come from a stranger.
 * docs/saved-models.md has the format. */
#pragma once

#include "core/base/id-set.h"
#include "core/model/model.h"

#include <stdio.h>

/* How much of a file's start msp_saved_has_magic () needs. */
#define MSP_SAVED_MAGIC_BYTES 12

gboolean msp_saved_has_magic (const void *head, gsize size_bytes);

typedef struct {
  GVariant *facts; /* a{sv}: whatever is known of the profile beside its block */
  const MspBlock *block;
} MspSavedProfile;

/* @about is an a{sv}. The caller checks @stream for errors. */
void msp_saved_write (FILE *stream, GVariant *about, const MspSavedProfile *profiles, guint count);

/* An open file whose directory is sound. Any thread may use it. */
typedef struct MspSaved MspSaved;

/* These fail with MSP_ERROR_INPUT. @name stands for the file in errors. */
MspSaved *msp_saved_open (const char *path, const char *name, GError **error);
MspSaved *msp_saved_open_bytes (GBytes *bytes, const char *name, GError **error);
void msp_saved_free (MspSaved *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSaved, msp_saved_free)

/* Gives up the descriptor. Only the directory can be used after this. */
void msp_saved_close (MspSaved *self);

guint msp_saved_count (const MspSaved *self);

/* What msp_saved_write () was given, borrowed. Their entries are for the caller to check. */
GVariant *msp_saved_about (const MspSaved *self);
GVariant *msp_saved_facts (const MspSaved *self, guint index);

/* The stored columns that this release lacks, as `table.column, ...`; NULL if there is none. */
char *msp_saved_unknown_columns (const MspSaved *self);

typedef struct {
  MspTableSet tables;    /* these and what they depend on; the others are empty */
  const MspIdSet *steps; /* NULL for all */
  guint jobs;
} MspSavedChoice;

/* Validates profile @index while copying it into @model, so nothing that later happens to the file
 * matters. Returns as msp_model_add () does; the profile is left out if no step remains. */
MspProfile *msp_saved_copy (const MspSaved *saved, guint index, const MspSavedChoice *choice,
                            MspModel *model, const MspProfile *profile, GError **error);

/* Validates all tables of profile @index, and keeps nothing. */
gboolean msp_saved_check (const MspSaved *saved, guint index, GError **error);

/* Says that the file is damaged, and returns FALSE. @part is a column or another name from the
 * format's description, and @fault the end of a `saved.fault.*` message id. */
gboolean msp_saved_refuse (const MspSaved *self, const char *part, const char *fault,
                           GError **error);

/* As msp_saved_open_bytes (), but blind to checksums, which would stop a fuzzer at the door. */
MspSaved *msp_saved_open_unsummed (GBytes *bytes, const char *name, GError **error);
