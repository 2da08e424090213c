/* Short ways to write small profiles, and to read the first one back. */
#pragma once

#include "tests/readers/load-support.h"

static inline void
put (const char *dir, const char *relative_path, const char *contents)
{
  g_free (msp_test_write_file (dir, relative_path, contents));
}

/* JSON is easier to read with `'` for its quotes. */
static inline void
put_json (const char *dir, const char *relative_path, const char *contents)
{
  g_autofree char *json = g_strdelimit (g_strdup (contents), "'", '"');

  put (dir, relative_path, json);
}

static inline void
assert_compute (const MspLoaded *loaded, guint profile, gint64 count, gint64 sum_ns)
{
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, MSP_KERNEL_COMPUTE).count, ==, count);
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, MSP_KERNEL_COMPUTE).sum, ==, sum_ns);
}

static inline void
assert_quiet (const MspLoaded *loaded)
{
  const GPtrArray *list = msp_diagnostics_list (loaded->diagnostics);

  g_assert_cmpstr (list->len > 0 ? ((const MspDiagnostic *)list->pdata[0])->code : NULL, ==, NULL);
}

/* Of the first profile. */
#define VALUE(loaded, TABLE, column, row)                                                          \
  msp_loaded_integer (loaded, 0, MSP_TABLE_##TABLE, column, row)
#define TEXT(loaded, TABLE, column, row) msp_loaded_text (loaded, 0, MSP_TABLE_##TABLE, column, row)
#define ROWS(loaded, TABLE) msp_loaded_rows (loaded, 0, MSP_TABLE_##TABLE)

static inline const char *
metadata_of (const MspLoaded *loaded, guint profile, const char *name)
{
  return msp_block_metadata (msp_model_block (loaded->model, profile), name);
}

/* The name of the host event that a link of the first profile points to, or NULL. */
static inline const char *
linked_name (const MspLoaded *loaded, MspTableId table, const char *column, gint64 row)
{
  gint64 target = msp_loaded_integer (loaded, 0, table, column, row);

  return target >= 0 ? TEXT (loaded, HOST_EVENTS, "name", target) : NULL;
}
