/* Short ways to write small profiles, and to read the first one back. */
#pragma once

#include "tests/readers/load-support.h"

#define CELL(loaded, table, column, row)                                                           \
  msp_loaded_integer (loaded, 0, MSP_TABLE_##table, column, row)
#define CELL_TEXT(loaded, table, column, row)                                                      \
  msp_loaded_text (loaded, 0, MSP_TABLE_##table, column, row)
#define ROWS(loaded, table) msp_loaded_rows (loaded, 0, MSP_TABLE_##table)

/* Writes @contents with each `'` as `"`, which keeps JSON in C readable. */
static inline void
write_quoted (const char *folder, const char *name, const char *contents)
{
  g_autofree char *text = g_strdelimit (g_strdup (contents), "'", '"');

  g_free (msp_test_write_file (folder, name, text));
}

static inline const char *
metadata_of (const MspLoaded *loaded, guint profile, const char *name)
{
  for (gint64 i = 0; i < msp_loaded_rows (loaded, profile, MSP_TABLE_METADATA); i++)
    if (g_str_equal (msp_loaded_text (loaded, profile, MSP_TABLE_METADATA, "name", i), name))
      return msp_loaded_text (loaded, profile, MSP_TABLE_METADATA, "value", i);
  return NULL;
}

/* The name of the host event that a link of the first profile points to, or NULL. */
static inline const char *
linked_name (const MspLoaded *loaded, MspTableId table, const char *column, gint64 row)
{
  gint64 target = msp_loaded_integer (loaded, 0, table, column, row);

  return target >= 0 ? CELL_TEXT (loaded, HOST_EVENTS, "name", target) : NULL;
}
