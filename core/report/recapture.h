/* What to ask the customer for, and the one profiler setting that brings it. */
#pragma once

#include "core/report/report.h"

typedef struct {
  GPtrArray *requests;  /* sentences, the gravest first; none if the capture will do */
  char *setting;        /* code to paste; NULL without requests, or for an unknown profiler */
  const char *language; /* of that code: `python` or `sh` */
} MspRecapture;

MspRecapture *msp_recapture_new (const MspReport *report);
void msp_recapture_free (MspRecapture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRecapture, msp_recapture_free)
