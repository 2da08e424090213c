/* Findings on their way from map to reduce. The host folds a finding of many ranks around the one
 * with most recoverable time. These have none, so reduce lets the worst rank speak for all. */
#pragma once

#include "study.h"

typedef struct {
  const char *id;
  const char *variant; /* or NULL */
  MspSeverity severity;
  int64_t weight_bytes; /* among equal severities, the heaviest is the worst */
  const char *table;
} Verdict;

/* In map. A rule gives at most one for a profile; with several, the evidence gains
 * `worst_rank`. */
void verdict_add (Study *study, Verdict verdict, const MspField *evidence, uint32_t n_evidence);

/* In reduce. */
void verdicts_report (MspRun *run);

/* Much of the evidence may be unknown, so the texts are put together. The title is the catalogue's
 * `<id>.claim[.<variant>]`, then `<id>.claim+<name>[.<value>]` for each piece of evidence that is
 * known and has such a text. The remedy comes from `advice` likewise. */
void add_worded_finding (MspRun *run, MspFinding finding, const MspField *evidence,
                         uint32_t n_evidence);
