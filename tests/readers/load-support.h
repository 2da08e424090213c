/* Loads inputs in the test's own process, and counts what is in the model. */
#pragma once

#include "core/readers/load.h"
#include "tests/support/support.h"

typedef struct {
  MspModel *model; /* NULL if loading failed */
  MspDiagnostics *diagnostics;
  GError *error;
} MspLoaded;

/* Fails the test unless it loads. */
MspLoaded *msp_test_load (const char *path);

/* A set of the reference profiles, as a path or loaded. NULL if the test is skipped. */
char *msp_test_find_set (const char *set);
MspLoaded *msp_test_load_set (const char *set);

/* @options may be NULL. */
MspLoaded *msp_test_try_load (const char *path, const MspLoadOptions *options);

void msp_loaded_free (MspLoaded *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspLoaded, msp_loaded_free)

/* Packs the files under @folder as @archive_name, a `.zip` or `.tar.gz`, in a scratch folder.
 * With @is_reversed the entries come in falling order of name. */
char *msp_test_pack (const char *folder, const char *archive_name, gboolean is_reversed);

/* Of the profile with this index. A null integer reads as MSP_NULL_I64, a null text as NULL. */
gint64 msp_loaded_rows (const MspLoaded *self, guint profile, MspTableId table);
gint64 msp_loaded_integer (const MspLoaded *self, guint profile, MspTableId table,
                           const char *column, gint64 row);
const char *msp_loaded_text (const MspLoaded *self, guint profile, MspTableId table,
                             const char *column, gint64 row);

typedef struct {
  gint64 count;
  gint64 sum; /* of the values that are not null */
} MspTotal;

/* Sums @column over the rows in which the integer column @filter is @value; NULL takes all. */
MspTotal msp_loaded_total (const MspLoaded *self, guint profile, MspTableId table,
                           const char *column, const char *filter, gint64 value);

/* The count and summed duration of one kind of kernel. */
MspTotal msp_loaded_kernels (const MspLoaded *self, guint profile, int kind);

/* The count of one kind of host event in the first profile. */
gint64 msp_loaded_host_events (const MspLoaded *self, int kind);

/* Rows in which @column is not null. */
gint64 msp_loaded_known (const MspLoaded *self, guint profile, MspTableId table,
                         const char *column);

/* Fails the test unless the two hold the same profiles with the same values in @table. */
void msp_test_assert_same_table (const MspLoaded *a, const MspLoaded *b, MspTableId table);

gboolean msp_loaded_says (const MspLoaded *self, const char *code);
guint msp_loaded_damage_count (const MspLoaded *self);
