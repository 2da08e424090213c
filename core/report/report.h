/* The merged report: what was read and what the analyzers found, folded, ranked and worded.
 * Every writer draws on this and on nothing else. */
#pragma once

#include "core/base/catalogue.h"
#include "core/base/diagnostics.h"
#include "core/host/results.h"
#include "core/model/model.h"

typedef enum {
  MSP_PART_COMPUTE,
  MSP_PART_COMMUNICATION,
  MSP_PART_COPY,
  MSP_PART_IDLE,
  MSP_N_PARTS,
} MspStepPart;

typedef struct {
  const MspProfile *profile;
  guint n_marked_steps; /* 0: the times below are those of the whole capture */
  MspCell step_us;      /* this and the parts are means over the steps */
  MspCell part_us[MSP_N_PARTS];
} MspReportProfile;

typedef struct {
  const MspOutcome *outcome;
  char *reason; /* NULL if it ran */
} MspReportPlugin;

typedef struct {
  gint32 rank;
  double recoverable_us;
} MspRankTime;

typedef struct {
  const char *plugin;
  const MspFinding *leader; /* of those folded here, the one with the most recoverable time */
  MspSeverity severity;     /* the gravest of theirs */
  MspCell recoverable_us;   /* null or a finite real */
  char *title;
  char *remedy;       /* may be empty */
  GArray *ranks;      /* gint32, ascending and distinct */
  GArray *steps;      /* likewise */
  GArray *rank_times; /* MspRankTime by rank, for the ranks whose time is known */
} MspReportFinding;

/* The texts are the catalogue's or the chart's. */
typedef struct {
  const MspOutcome *outcome;
  const MspChart *chart;
  const char *title;
  const char *caption; /* may be NULL */
} MspReportChart;

typedef enum {
  MSP_REMARK_DAMAGE,
  MSP_REMARK_WARNING,
  MSP_REMARK_MISSING_DATA,
  MSP_REMARK_INFO,
} MspRemarkKind;

/* A reader's diagnostic or an analyzer's note, worded. */
typedef struct {
  MspRemarkKind kind;
  const char *code;
  const char *file;   /* may be NULL */
  const char *plugin; /* may be NULL */
  const MspField *fields;
  guint32 n_fields;
  char *message;
  GArray *ranks; /* gint32, ascending and distinct */
} MspRemark;

typedef struct {
  const MspCatalogue *catalogue;
  GPtrArray *profiles; /* MspReportProfile: those that have a role */
  GPtrArray *plugins;  /* MspReportPlugin; the report's tables are those of their outcomes */
  GPtrArray *findings; /* MspReportFinding, most valuable first */
  GPtrArray *remarks;  /* MspRemark, gravest kind first */
  GPtrArray *charts;   /* MspReportChart */
  const MspModel *model;
} MspReport;

/* Borrows all of its arguments. @model, @diagnostics and @outcomes (MspOutcome) may be NULL. */
MspReport *msp_report_new (const MspCatalogue *catalogue, const MspModel *model,
                           MspDiagnostics *diagnostics, const GPtrArray *outcomes);
void msp_report_free (MspReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspReport, msp_report_free)

guint msp_report_count_plugins (const MspReport *self, MspOutcomeStatus status);
guint msp_report_count_remarks (const MspReport *self, MspRemarkKind kind);

/* Of an analyzer, or of a part of one whose other results stand. */
gboolean msp_report_has_failure (const MspReport *self);
guint msp_report_count_findings (const MspReport *self, MspSeverity least_severity);

char *msp_reason_to_text (const MspReason *reason, const MspCatalogue *catalogue);

/* The words of report.json. */
const char *msp_severity_name (MspSeverity severity);
const char *msp_role_name (MspRole role);
const char *msp_status_name (MspOutcomeStatus status);
const char *msp_remark_kind_name (MspRemarkKind kind);
const char *msp_step_part_name (MspStepPart part);
