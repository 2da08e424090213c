/* Outcomes built directly, so that the report is tested without plugins. */
#pragma once

#include "core/report/formats.h"

/* One analyzer, `demo`, that ran. All of it is freed when the test ends. */
typedef struct {
  MspCatalogue *catalogue;
  MspDiagnostics *diagnostics;
  MspOutcome outcome;
  GPtrArray *outcomes;
  const char *dir; /* an empty folder */
} Fixture;

Fixture *fixture_new (const char *language);

/* These borrow what their arguments point to. */
void fixture_add_finding (Fixture *self, MspFinding finding);
void fixture_add_note (Fixture *self, gint32 rank, MspNote note);
void fixture_add_export (Fixture *self, MspExportKind kind, const char *path,
                         MspResultTable *const *tables, guint n_tables);

/* @cells holds the rows one after another. The table is the fixture's. */
MspResultTable *fixture_table (const char *name, const MspColumnSpec *columns, guint n_columns,
                               const MspCell *cells, guint n_rows);

const MspReport *fixture_report (Fixture *self);

/* Writes the comma-separated @formats and the exports into the folder. */
gboolean fixture_write (Fixture *self, const char *formats, GError **error);

char *fixture_read (const Fixture *self, const char *relative_path);

#define assert_contains(text, part)                                                                \
  g_assert_cmpstr (strstr (text, part) != NULL ? (part) : (text), ==, part)
#define assert_lacks(text, part) g_assert_cmpstr (strstr (text, part), ==, NULL)
