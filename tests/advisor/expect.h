/* Assertions on the advisor's part of a report. */
#pragma once

#include "tests/support/run.h"

/* Figures are in microseconds, and the model keeps nanoseconds. */
#define assert_us(actual, expected) g_assert_cmpfloat_with_epsilon (actual, expected, 0.002)

/* The rule's first finding; fails the test if there is none. */
JsonObject *expect_finding (const MspTestRun *run, const char *rule);

/* The rule made no finding, and on the first profile this is why. */
void expect_silence (const MspTestRun *run, const char *rule, const char *outcome);

/* Every step's ledger adds up, no finding claims more than the longest step, and no text has an
 * unfilled field. */
void expect_sound_report (const MspTestRun *run);

/* These fail the test on null. */
double recoverable_us (JsonObject *finding);
double evidence_number (JsonObject *finding, const char *name);
const char *evidence_text (JsonObject *finding, const char *name);
double ledger_us (const MspTestRun *run, guint row, const char *column);
double cell_number (JsonObject *table, guint row, const char *column);

const char *severity_of (JsonObject *finding);
gboolean remedy_mentions (JsonObject *finding, const char *text);
