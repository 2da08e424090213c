/* What a command that reads profiles starts from: its options, checked, with the texts and the
 * configuration that they select. */
#pragma once

#include "core/base/config.h"
#include "core/cli/options.h"
#include "core/cli/passphrase.h"
#include "core/host/host.h"
#include "core/readers/load.h"
#include "core/report/report.h"

/* Stand-ins for msp_load () and msp_selection_run (), where the work is not all done here. */
typedef struct {
  MspModel *(*load) (const MspLoadOptions *options, MspDiagnostics *diagnostics, gpointer user_data,
                     GError **error);
  GPtrArray *(*run) (const MspSelection *selection, MspModel *model, const MspRunOptions *options,
                     gpointer user_data, GError **error);
  gpointer user_data;
} MspEngine;

typedef struct {
  const MspOptions *options;
  MspCatalogue *catalogue;
  MspConfig *config;
  MspDiagnostics *diagnostics;
  MspLoadOptions load;
  MspPassphrase passphrase;
  gint64 stage_start_us;
  const MspEngine *engine; /* may be NULL */
} MspInvocation;

/* Borrows @options. Fails with MSP_ERROR_USAGE. */
MspInvocation *msp_invocation_new (const MspOptions *options, GError **error);
void msp_invocation_free (MspInvocation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspInvocation, msp_invocation_free)

/* Leaves @ids alone if @text is NULL. The error names @flag. */
gboolean msp_invocation_parse_ids (const char *flag, const char *text, const MspIdSet **ids,
                                   GError **error);

/* The installed analyzers. A plugin that cannot be loaded adds a warning. */
MspRegistry *msp_invocation_discover (const MspInvocation *self, GError **error);

/* Reads @tables of the inputs, showing progress. Under --strict, damage is MSP_ERROR_INPUT. */
MspModel *msp_invocation_load (MspInvocation *self, MspTableSet tables, GError **error);

/* Prints the warnings and notes of @report to stderr; if it is NULL, those of loading. */
void msp_invocation_print_remarks (const MspInvocation *self, const MspReport *report);

/* With --verbose, prints how long the stage that ends here took. */
void msp_invocation_end_stage (MspInvocation *self, const char *stage);
