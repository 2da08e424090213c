/* The processes of a job, as process 0 sees them. */
#pragma once

#include "core/mpi/exchange.h"
#include "core/mpi/member.h"

typedef struct {
  MspExchange *exchange;
  guint n_processes;
  MspMember *own;
  GPtrArray *hosts; /* each process's host name, once it has been greeted */
  gboolean has_baseline;
} MspTeam;

/* Borrows its arguments. */
MspTeam *msp_team_new (MspExchange *exchange, guint n_processes, MspMember *own);
void msp_team_free (MspTeam *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspTeam, msp_team_free)

/* Checks that all can follow @plan, and hands it to them. */
gboolean msp_team_begin (MspTeam *self, const MspPlan *plan, GError **error);

/* Requests may be floating, and answers are full references. An error names its process. */
GVariant *msp_team_ask (MspTeam *self, guint process, MspRequest kind, GVariant *request,
                        GError **error);

/* The same in two steps, for any process but 0. */
void msp_team_post (MspTeam *self, guint process, MspRequest kind, GVariant *request);
GVariant *msp_team_await (MspTeam *self, guint process, GError **error);

/* All work at once. These return the answers by process, or the error of the first that failed. */
GPtrArray *msp_team_ask_all (MspTeam *self, MspRequest kind, GVariant *request, GError **error);
GPtrArray *msp_team_ask_each (MspTeam *self, MspRequest kind, const GPtrArray *requests,
                              GError **error);
