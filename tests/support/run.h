/* Runs the built msprof-host, and looks things up in its report.json. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
  int exit_status; /* 128 + the signal, if one ended it */
  char *out;
  char *err;
  char *output_dir;
  JsonObject *report; /* NULL if there is no report.json */
} MspTestRun;

/* Runs it with these arguments and, unless `-o` is among them, a scratch folder as its output.
 * The user's configuration, plugins and locale are kept out. */
MspTestRun *msp_test_run (const char *first_argument, ...) G_GNUC_NULL_TERMINATED;
MspTestRun *msp_test_runv (const char *const *arguments);

/* Runs any command line as it is, in that same environment. @output_dir may be NULL. */
MspTestRun *msp_test_run_command (const char *const *command, const char *output_dir);

/* That environment. */
char **msp_test_environment (void);

/* The path of the built msprof-host. */
const char *msp_test_program (void);

void msp_test_run_free (MspTestRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspTestRun, msp_test_run_free)

/* Shows stderr if the status is another. */
void msp_test_assert_exit (const MspTestRun *self, int exit_status);

/* The first match, borrowed, or NULL. */
JsonObject *msp_test_finding (const MspTestRun *self, const char *id);
JsonObject *msp_test_diagnostic (const MspTestRun *self, const char *code);
JsonObject *msp_test_plugin (const MspTestRun *self, const char *name);
JsonObject *msp_test_table (const MspTestRun *self, const char *plugin, const char *name);

/* These fail the test if the table, row, column or piece of evidence is not there. */
guint msp_test_row_count (JsonObject *table);
JsonNode *msp_test_cell (JsonObject *table, guint row, const char *column);
JsonNode *msp_test_evidence (JsonObject *finding, const char *name);

/* The first row whose @column holds @text, or -1. */
int msp_test_find_row (JsonObject *table, const char *column, const char *text);
