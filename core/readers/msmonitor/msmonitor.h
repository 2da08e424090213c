/* msMonitor's JSONL files and the workbook of its Python API. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_monitor_lines_reader;

/* Reads a worksheet, given as the reading's stream. FALSE from sniffing means another's sheet. */
gboolean msp_monitor_sniff_sheet (MspSlice head);
gboolean msp_monitor_read_sheet (MspReading *reading, const char *sheet_name, GError **error);

/* Where the records of @device go; a null device takes the host's. */
MspFragment *msp_monitor_fragment (MspReading *reading, gint32 device);

/* Takes the member `value` of a `parallel_group_info` line, which is JSON within a string. */
void msp_monitor_add_groups (MspFragment *fragment, MspSlice value, const MspLimits *limits);

/* Notes in the metadata if @draft has kernels or collectives, but not both. A job on one device
 * has no collectives, so they are missed only if it @has_peers or its groups name some. */
void msp_monitor_note_lacking_kind (MspDraft *draft, gboolean has_peers, const char *source,
                                    MspDiagnostics *diagnostics);

/* The same, as a format's `complete`. */
void msp_monitor_complete (MspDraft *draft, const MspProfile *profile, MspDiagnostics *diagnostics);
