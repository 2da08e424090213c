/* The main job: load, analyse, merge, write. Every command that runs analyzers goes through it. */
#pragma once

#include "core/cli/commands.h"
#include "core/cli/invocation.h"
#include "core/report/output.h"

typedef gboolean (*MspDeliverFunc) (const MspInvocation *invocation, const MspReport *report,
                                    MspOutput *output, gconstpointer data, GError **error);

/* What a command does differently when the user has not said. */
typedef struct {
  const char *output_dir;
  const char *formats; /* NULL writes only the analyzers' exports */
  /* The analyzer whose files the command is for, several joined by `,`, or NULL. It runs beside
   * those of --plugins, or else alone, and gets the offered settings. If one is skipped, the
   * command fails, after writing the files of the others. */
  const char *analyzer;
  MspTableSet unread_tables; /* left unread even if an analyzer declares them */
  gboolean is_skimming;      /* as in MspLoadOptions */
  /* The summary is every finding and then that analyzer's report tables, which must be short. */
  gboolean is_brief;
  gboolean has_long_tables; /* they are not, so a brief summary leaves them out */
  const char *page_path;    /* the HTML report is written under this name too; may be NULL */
  /* `KEY=VALUE`: set before all else if that analyzer has such an option. May be NULL. */
  const char *preset;
  MspTableSet extra_tables; /* read in full even if no analyzer declares them */
  /* Writes and prints in place of the report, the exports and the summary. May be NULL. */
  MspDeliverFunc deliver;
  gconstpointer deliver_data;
  gboolean is_silent; /* the command has its own use for stdout; remarks still go to stderr */
} MspPipelineDefaults;

/* Prints the summary and the diagnostics. Returns as an MspCommandFunc does. */
MspExitStatus msp_pipeline_run (const MspOptions *options, const MspPipelineDefaults *defaults,
                                GError **error);

/* Its part after msp_plan_init (). */
typedef struct MspPlan MspPlan;
MspExitStatus msp_pipeline_follow (MspPlan *plan, const MspPipelineDefaults *defaults,
                                   GError **error);

/* Makes msp_pipeline_run () call @divert instead, so that another executable can offer the same
 * commands and run them in its own way. */
typedef MspExitStatus (*MspPipelineFunc) (const MspOptions *options,
                                          const MspPipelineDefaults *defaults, GError **error);
void msp_pipeline_divert (MspPipelineFunc divert);
