/* An analyzer under check, and the means to run it. */
#pragma once

#include "core/cli/plugin/scenes.h"
#include "core/cli/plugin/values.h"
#include "core/cli/plugin/variants.h"
#include "core/cli/plugin/verdicts.h"
#include "core/host/host.h"

typedef struct {
  const MspAnalyzerInfo *analyzer;
  const MspSelection *selection; /* it, and what it depends on */
  const MspScenes *scenes;
  MspRunOptions options;
  MspVerdicts *verdicts;
  GError *error;                   /* of the host's own; after it, no verdict is given */
  MspTableSet undeclared;          /* the tables that it asked for in vain, in any run */
  const char *undeclared_analyzer; /* one whose results it asked for in vain, or NULL */
  MspScene base;                   /* the first that it did not skip, or MSP_N_SCENES */
  MspValues *values[MSP_N_SCENES]; /* its results on each; NULL where it has none */
} MspSubject;

/* Runs it on @model with @jobs workers. */
MspOutcome *msp_subject_run (MspSubject *self, const MspModel *model, guint jobs);

/* Runs it on a variant of its base scene. NULL if that cannot be made, with the error set. */
MspOutcome *msp_subject_run_variant (MspSubject *self, const MspVariant *variant);

/* Why it failed as a whole or in a part, or NULL if it did not. @outcome may be NULL. */
char *msp_subject_describe_failure (const MspSubject *self, const MspOutcome *outcome);

/* The checks, in file-checks.c, run-checks.c and result-checks.c. */
void msp_check_symbols (MspVerdicts *verdicts, const char *path);
void msp_check_descriptor (MspVerdicts *verdicts, const MspAnalyzerInfo *analyzer,
                           const MspRegistry *registry);
void msp_check_runs (MspSubject *subject);

/* @blamed holds the ids that have been reported already. */
void msp_check_results (MspSubject *subject, const MspModel *model, MspOutcome *outcome,
                        GHashTable *blamed);
