/* Finding plugins, choosing and configuring analyzers, and running them in worker processes.
 * Call all of it from one thread that outlives the call: workers end with that thread. */
#pragma once

#include "core/base/catalogue.h"
#include "core/host/registry.h"
#include "core/model/model.h"

#include <json-glib/json-glib.h>

/* Where plugins are looked for: @plugin_paths (NULL-terminated, or NULL), MSPROF_PLUGIN_PATH, the
 * user's data folder, the installed folder. One of @plugin_paths that is missing is
 * MSP_ERROR_USAGE. */
char **msp_plugin_search_path (const char *const *plugin_paths, GError **error);

/* Reads every `*.so` in @folders. Here and below, @config is the merged configuration: an object
 * for each section. A name registered twice is MSP_ERROR_USAGE. */
MspRegistry *msp_registry_discover (const char *const *folders, JsonObject *config, GError **error);

/* Applies one `SECTION.KEY=VALUE` of --set to @config. The section is an analyzer, `host` or a
 * shared one. Fails with MSP_ERROR_USAGE. */
gboolean msp_apply_setting (const MspRegistry *registry, JsonObject *config, const char *setting,
                            GError **error);

/* Analyzers to run, each after those that it depends on. It borrows from the registry. */
typedef struct MspSelection MspSelection;

/* @names is NULL-terminated, or NULL for the default analyzers. Call it after the last setting:
 * it checks the options in @config and adds their defaults. An unknown name or a wrong option is
 * MSP_ERROR_USAGE. */
MspSelection *msp_selection_new (const MspRegistry *registry, const char *const *names,
                                 JsonObject *config, GError **error);
void msp_selection_free (MspSelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSelection, msp_selection_free)

/* The model tables that the selected analyzers may read. */
MspTableSet msp_selection_tables (const MspSelection *self);

/* The files that they ask for; the list ends in NULL. */
char **msp_selection_file_patterns (const MspSelection *self);

/* Whether all of its analyzers have MSP_ANALYZER_SKIMS. */
gboolean msp_selection_skims (const MspSelection *self);

/* Counts calls of map and reduce, in thousandths. */
typedef void (*MspRunProgressFunc) (guint64 done, guint64 total, gpointer user_data);

typedef struct MspRelay MspRelay;

typedef struct {
  guint jobs; /* workers at a time; 0 for one on each processor */
  JsonObject *config;
  const MspCatalogue *catalogue;
  gboolean is_verbose;         /* what plugins log or print goes to stderr */
  MspRunProgressFunc progress; /* may be NULL */
  gpointer progress_data;
  const MspRelay *relay;       /* see relay.h; NULL to make all calls here */
  gboolean is_in_process;      /* one call at a time on a thread of this process, without limits */
  guint64 memory_budget_bytes; /* that of the whole run; 0 for none */
} MspRunOptions;

/* An MspOutcome for each analyzer of the selection, in its order. Whatever goes wrong in a worker
 * is a failed outcome. @model must be frozen; the outcomes borrow nothing. */
GPtrArray *msp_selection_run (const MspSelection *self, const MspModel *model,
                              const MspRunOptions *options);
