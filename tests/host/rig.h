/* A host with fixture plugins, the shipped configuration, and a model made up in memory. */
#pragma once

#include "core/base/config.h"
#include "core/base/error.h"
#include "core/host/host.h"
#include "tests/support/support.h"

typedef struct {
  MspConfig *files;
  JsonObject *config;
  MspCatalogue *catalogue;
  MspRegistry *registry;
  MspModel *model;
  guint jobs;
  gboolean is_in_process;
  GPtrArray *outcomes; /* of the last run */
  guint64 done_calls;
  guint64 total_calls;
  double last_unfinished_share;
  char *reason;
} Rig;

/* A scratch folder with copies of the fixtures, whose names are joined by commas. */
const char *rig_plugin_folder (const char *fixtures);

/* It starts with 2 jobs and a model of 3 targets. With NULL there is no registry yet. */
Rig *rig_new (const char *fixtures);
void rig_free (Rig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Rank r has two kernels named `k<r>` that take 10 * (r + 1) ns each, unless r is @empty_rank. */
void rig_set_model (Rig *self, guint64 memory_budget_bytes, int n_targets, int n_baselines,
                    int empty_rank);

/* As --set; it must succeed. */
void rig_set (Rig *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* @names are joined by commas, or NULL for the defaults. Returns the last outcome. */
const MspOutcome *rig_run (Rig *self, const char *names);
const MspOutcome *rig_outcome (const Rig *self, const char *name);

/* In English; valid until the next call. */
const char *rig_reason (Rig *self, const MspReason *reason);

/* `name=value` for each, joined by blanks. */
char *rig_fields_text (const Rig *self, const MspField *fields, guint32 n_fields);

#define assert_contains(text, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (strstr ((text), (part)) == NULL)                                                           \
      g_error ("%s: \"%s\" lacks \"%s\"", G_STRLOC, (text), (part));                               \
  }                                                                                                \
  G_STMT_END
