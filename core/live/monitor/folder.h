/* Finds msMonitor's files as they appear. It lists the folder, since a network file system sends
 * no change events. */
#pragma once

#include "core/live/monitor/series.h"

typedef struct MspFolderScan MspFolderScan;

/* Each new MspSeries is added to @series, which owns it. */
MspFolderScan *msp_folder_scan_new (MspInlet *inlet, GPtrArray *series);
void msp_folder_scan_free (MspFolderScan *self);

/* A folder stands for msMonitor's files in and below it. One of those files stands for itself and
 * the later ones of its process, and any other file for itself. Fails with MSP_ERROR_INPUT. */
gboolean msp_folder_scan_add (MspFolderScan *self, const char *path, GError **error);

void msp_folder_scan_run (MspFolderScan *self);
