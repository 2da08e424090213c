/* All that can be settled, and found wrong, before any input is read. */
#pragma once

#include "core/cli/pipeline.h"
#include "core/host/host.h"
#include "core/report/formats.h"

struct MspPlan {
  MspInvocation *invocation;
  JsonObject *config;
  MspSeverity fail_on;
  MspFormatSet formats;
  const char *output_dir;
  const char *analyzer;
  GStrv own_names; /* the items of @analyzer */
  const char *page_path;
  const char *preset;
  MspOutput *output;
  MspRegistry *registry;
  MspSelection *selection;
};

/* @plan must be cleared even when this fails. */
gboolean msp_plan_init (MspPlan *plan, const MspOptions *options,
                        const MspPipelineDefaults *defaults, GError **error);
void msp_plan_clear (MspPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspPlan, msp_plan_clear)

/* msprof-analyze spells with `_` what an analyzer may spell with `-`; this takes either. */
const MspOption *msp_plan_find_option (const MspAnalyzerInfo *analyzer, const char *key);
