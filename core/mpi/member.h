/* One process's part in a job: it reads and maps its share, and answers the requests of process 0,
 * which is a member too. */
#pragma once

#include "core/cli/plan.h"
#include "core/mpi/records.h"
#include "core/mpi/units.h"
#include "core/mpi/wire.h"

typedef struct {
  guint process;
  const MspOptions *options;
  MspInvocation *invocation;

  /* Process 0 lends these from its plan. The others make them from what it sends. */
  const MspSelection *selection;
  MspRunOptions run;
  MspLoadOptions load;
  MspModel *model;

  struct {
    MspRegistry *registry;
    MspSelection *selection;
    JsonNode *config;
    MspCatalogue *catalogue;
    MspIdSet *ranks;
    MspIdSet *steps;
    GStrv file_patterns;
  } made;

  gboolean is_baseline; /* the side that was listed last */
  MspUnits *units;
  MspDiagnostics *of_listing;
  GPtrArray *profiles; /* the model's own MspProfile of each that was read here, until settled */
  GStringChunk *texts;
  MspRecords *records;
} MspMember;

/* Borrows its arguments. The model is the caller's to free only in process 0. */
MspMember *msp_member_new (guint process, MspInvocation *invocation);
void msp_member_free (MspMember *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspMember, msp_member_free)

/* A floating answer. Process 0 settles its own model, so it is not asked to. */
GVariant *msp_member_answer (MspMember *self, MspRequest kind, GVariant *request, GError **error);

/* Its answer to MSP_REQUEST_PLAN. */
GVariant *msp_member_plan (MspMember *self, GVariant *request, GError **error);
