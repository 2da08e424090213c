/* Writes the records that arrive into msMonitor's workbook. */
#pragma once

#include "core/readers/msmonitor/record.h"

typedef struct MspRecordSaver MspRecordSaver;

/* Adds `.xlsx` to @path if it lacks that. This and finishing fail with MSP_ERROR_OUTPUT. */
MspRecordSaver *msp_record_saver_new (const char *path, GError **error);

/* Leaves no file unless it was finished. */
void msp_record_saver_free (MspRecordSaver *self);

/* An MspRecordFunc. */
void msp_record_saver_add (const MspMonitorRecord *record, gpointer saver);

gboolean msp_record_saver_finish (MspRecordSaver *self, GError **error);
