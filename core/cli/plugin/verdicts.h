/* Prints the course of `plugin check`, a line or more for each check. */
#pragma once

#include "core/base/catalogue.h"

typedef struct {
  const MspCatalogue *catalogue;
  const char *check; /* the one under way */
  guint n_check_lines;
  guint n_problems;
  guint n_untried;
} MspVerdicts;

void msp_verdicts_begin (MspVerdicts *self, const char *check);

/* The text of these is the catalogue's `kit.check.<name>`. */
void msp_verdicts_fail (MspVerdicts *self, const char *name, const MspField *fields,
                        guint32 n_fields);
void msp_verdicts_leave_untried (MspVerdicts *self, const char *name, const MspField *fields,
                                 guint32 n_fields);
void msp_verdicts_remark (MspVerdicts *self, const char *name, const MspField *fields,
                          guint32 n_fields);

/* Says that the check passed, unless something was said of it. */
void msp_verdicts_end (MspVerdicts *self);
