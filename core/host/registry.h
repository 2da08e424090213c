/* The analyzers that are installed. Their descriptors are read in workers, never in this process.
 */
#pragma once

#include "core/host/results.h"
#include "core/model/tables.h"

#include <json-glib/json-glib.h>
#include <msprof/plugin.h>

/* The host's checked copy of an MspAnalyzer. No list is NULL. */
typedef struct {
  char *name;
  char *version;
  char *summary;
  char *path;
  guint32 flags;
  MspOption *options;
  guint n_options;
  MspTableSet needed_tables;
  MspTableSet optional_tables;
  char **needed_analyzers;
  char **optional_analyzers;
  char **file_patterns;
  gboolean has_map;
  gboolean has_reduce;
  /* Set in the stand-in for a file that could not be loaded, which is named after that file and
   * fails when run. It is a default analyzer only if loading it crashed or hung. */
  MspReason load_failure;
} MspAnalyzerInfo;

typedef struct MspRegistry MspRegistry;

/* As msp_registry_discover (), with one more file, named by an absolute path that ends in `.so`.
 * Its analyzers replace those of the same names. */
MspRegistry *msp_registry_discover_with (const char *preferred_file, const char *const *folders,
                                         JsonObject *config, GError **error);

void msp_registry_free (MspRegistry *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRegistry, msp_registry_free)

/* MspAnalyzerInfo in order of name, stand-ins included. */
const GPtrArray *msp_registry_analyzers (const MspRegistry *self);

/* MspAnalyzerInfo: those that the preferred file replaced. */
const GPtrArray *msp_registry_replaced (const MspRegistry *self);

/* MspSearchEntry: all that the folders hold, in search order. */
const GPtrArray *msp_registry_entries (const MspRegistry *self);

/* NULL if there is none. */
const MspAnalyzerInfo *msp_registry_lookup (const MspRegistry *self, const char *name);

/* Fails with MSP_ERROR_USAGE, listing the known names. */
const MspAnalyzerInfo *msp_registry_find (const MspRegistry *self, const char *name,
                                          GError **error);
