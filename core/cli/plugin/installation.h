/* The installed plugins, with the texts and the configuration that a run would have. */
#pragma once

#include "core/base/config.h"
#include "core/cli/options.h"
#include "core/host/host.h"

typedef struct {
  MspCatalogue *catalogue;
  MspConfig *config;
  GStrv folders;
  MspRegistry *registry;
} MspInstallation;

/* @self starts zeroed, and must be cleared even when this fails. */
gboolean msp_installation_init (MspInstallation *self, const MspOptions *options, GError **error);
void msp_installation_clear (MspInstallation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspInstallation, msp_installation_clear)

/* Prints @text, made safe for a terminal, after @indent spaces. Paths must stay whole, so it is not
 * wrapped. */
void msp_print_indented (int indent, const char *text);

/* The same for the catalogue's @id. */
void msp_print_message (const MspCatalogue *catalogue, int indent, const char *id,
                        const MspField *fields, guint32 n_fields);
