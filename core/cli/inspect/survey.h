/* What `inspect` found, as data for its two writers. */
#pragma once

#include "core/host/registry.h"
#include "core/report/needs.h"
#include "core/report/terminal.h"

/* Lists of profiles hold the model's MspProfile. Lists of ids hold gint32, ascending. */
typedef struct {
  gint32 number;
  GPtrArray *profiles;
  gint64 start_ns; /* null if it has no times */
  gint64 end_ns;
  GArray *ranks;
  GArray *absent_ranks; /* NULL if that cannot be told */
  GArray *steps;
} MspCaptureSurvey;

/* Something that the target's profiles have, or lack. */
typedef struct {
  const char *name;
  GPtrArray *lacking;
  char *advice; /* for the first that lacks it; NULL if its profiler cannot record it */
} MspShortage;

typedef enum {
  MSP_PROSPECT_POSSIBLE,
  MSP_PROSPECT_PARTLY,
  MSP_PROSPECT_NEEDS_BASELINE,
  MSP_PROSPECT_IMPOSSIBLE,
} MspProspect;

typedef struct {
  const MspAnalyzerInfo *info;
  MspProspect prospect;
  GPtrArray *shortages; /* MspShortage: the tables that it or a needed analyzer needs and misses */
  char *obstacle;       /* why it cannot run on any data; else NULL */
} MspAnalyzerSurvey;

typedef struct {
  const MspModel *model;
  const MspReport *report; /* for the catalogue and the diagnostics */
  GPtrArray *captures;     /* MspCaptureSurvey, oldest first: those of which anything was read */
  const MspCaptureSurvey *target;
  GPtrArray *needs;     /* MspShortage, also for the needs that are met */
  GPtrArray *analyzers; /* MspAnalyzerSurvey */
} MspSurvey;

/* Borrows its arguments. @has_all_ranks is FALSE if --ranks left some unread. */
MspSurvey *msp_survey_new (const MspModel *model, const MspReport *report,
                           const MspRegistry *registry, gboolean has_all_ranks);
void msp_survey_free (MspSurvey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSurvey, msp_survey_free)

static inline const MspBlock *
msp_survey_block (const MspSurvey *self, const MspProfile *profile)
{
  return msp_model_block (self->model, profile->index);
}

GArray *msp_survey_ranks (const GPtrArray *profiles);
GArray *msp_survey_steps (const MspBlock *block);

/* The names in `metadata` that both writers show; NULL-terminated. */
extern const char *const msp_survey_facts[];

void msp_survey_write_text (const MspSurvey *self, const MspTerminal *terminal);
void msp_survey_write_json (const MspSurvey *self, FILE *stream);
