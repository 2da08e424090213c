/* What is known of the job that is being followed: who sends, how much, and what was lost. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/live/monitor/pace.h"
#include "core/readers/msmonitor/record.h"
#include "core/report/report.h"

#define MSP_NS_PER_S G_GINT64_CONSTANT (1000000000)

typedef struct {
  gint64 window_ns;
  gint64 lateness_ns;
  guint kinds;           /* a bit for each MspRecordKind that is wanted */
  const char *step_word; /* as for msp_step_mark_parse () */
  guint64 memory_budget_bytes;
} MspFollowOptions;

typedef enum {
  MSP_LOSS_LATE,    /* records whose window had closed */
  MSP_LOSS_STRAY,   /* records far in time from all others */
  MSP_LOSS_BAD,     /* lines that are no record */
  MSP_LOSS_DROPPED, /* records that the job says it could not send */
  MSP_LOSS_CLIENTS,
  MSP_LOSS_FILES,
  MSP_N_LOSSES,
} MspLoss;

/* The word of the JSON lines, the metrics and the catalogue. */
const char *msp_loss_name (MspLoss loss);

/* Sums over marked steps. A part is NaN if a step did not tell it. */
typedef struct {
  gint64 step_count;
  gint64 kernel_count;
  double step_ns;
  double part_ns[MSP_N_PARTS];
} MspStepSums;

/* One profile of each window. */
typedef struct {
  gint32 device; /* null while only the host has been heard of */
  MspStepSums whole;
  MspStepSums latest; /* of the last window that had a step of it */
} MspLane;

/* A rank, or a process whose rank is unknown. */
typedef struct {
  guint index;
  gint32 rank;
  char *name;
  GArray *lanes; /* MspLane; never empty */
  char *groups;  /* the value of `parallel_group_info`, or NULL */
  gint64 record_counts[MSP_N_ACTIVITY_KINDS];
  gint64 record_time_ns[MSP_N_ACTIVITY_KINDS];
  gint64 late_count;
  gint64 dropped_count;
  gint64 heard_us;     /* wall-clock time of its last record */
  gboolean is_silent;  /* the last window had none of its records */
  gint64 silent_count; /* how many had none */
  MspPace pace;

  gint64 cut_ns; /* all that starts earlier has been dealt with; null before its first window */
  gint64 last_mark_ns; /* the end of the step mark that came last, or null */
  gint64 last_step_ns; /* the length of the last step analysed */
  gint64 last_work_count;
  gint32 next_step;
  gboolean is_holding; /* records of closed windows wait for their step to end */
} MspSender;

typedef struct {
  MspFollowOptions options;
  GPtrArray *senders;
  GHashTable *senders_by_name;
  gint64 record_count;
  gint64 losses[MSP_N_LOSSES];
  char *first_losses[MSP_N_LOSSES]; /* where each first happened, if that is known */
  MspDiagnostics *diagnostics;      /* one of each code */
} MspFollowedJob;

MspFollowedJob *msp_followed_job_new (const MspFollowOptions *options);
void msp_followed_job_free (MspFollowedJob *self);

/* The sender with @rank or, if that is null, with @name. Added if it is new. */
MspSender *msp_followed_job_sender (MspFollowedJob *self, gint32 rank, const char *name);

/* msMonitor tells the rank last. FALSE if @sender has one, or another sender has this one. */
gboolean msp_followed_job_give_rank (MspFollowedJob *self, MspSender *sender, gint32 rank);

/* @place may be NULL. */
void msp_followed_job_lose (MspFollowedJob *self, MspLoss loss, gint64 count, const char *place);

/* As msp_diagnostics_add (), unless it has that code already. */
void msp_followed_job_note (MspFollowedJob *self, MspDiagnosticLevel level, const char *code,
                            const char *file, const MspField *fields, guint32 n_fields);

/* Whether it is known to run on more than one device. */
gboolean msp_followed_job_has_peers (const MspFollowedJob *self);

/* The senders in order of rank, in a new array that borrows them. */
GPtrArray *msp_followed_job_list (const MspFollowedJob *self);

/* FALSE if it has too many devices to take another. */
gboolean msp_sender_add_device (MspSender *self, gint32 device);

/* Null if it has several devices, since one rank cannot be true of them all. */
gint32 msp_sender_profile_rank (const MspSender *self);

gint64 msp_sender_record_count (const MspSender *self);

/* In UTC, as `2026-01-31T12:00:00Z`, with a fraction if there is one. */
char *msp_time_to_text (gint64 time_ns);
