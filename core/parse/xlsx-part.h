/* Inside the workbook reader: one XML part of the zip, parsed a piece at a time. */
#pragma once

#include "core/base/input-limits.h"

#include <gio/gio.h>

typedef struct {
  const char *name; /* without its namespace prefix */
  const char **attribute_names;
  const char **attribute_values;
} MspXmlElement;

/* NULL if absent. Prefixes are ignored. */
const char *msp_xml_attribute (const MspXmlElement *element, const char *name);

/* Either may be NULL. @text is what the element holds of <t> and <v> since the last <si> or <c>
 * opened: the value of a shared string or a cell, less its phonetic hints. */
typedef struct {
  void (*start) (gpointer data, const MspXmlElement *element, GError **error);
  void (*end) (gpointer data, const char *name, GString *text, GError **error);
} MspXmlHandler;

typedef struct MspXlsxPart MspXlsxPart;

MspXlsxPart *msp_xlsx_part_new (GBytes *file, const char *path, const MspLimits *limits,
                                const MspXmlHandler *handler, gpointer data);
void msp_xlsx_part_free (MspXlsxPart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspXlsxPart, msp_xlsx_part_free)

/* Parses the next piece. FALSE at the part's end, and on an error. */
gboolean msp_xlsx_part_advance (MspXlsxPart *self, GError **error);

/* Counts @length bytes made from the part against the limits on unpacking. */
gboolean msp_xlsx_part_charge (MspXlsxPart *self, gsize length, GError **error);

/* Sets an MSP_ERROR_LIMIT and returns FALSE. */
gboolean msp_xlsx_refuse (const char *limit_name, guint64 limit, GError **error);

/* Shared strings, back to back. Held with g_atomic_rc_box_acquire (). */
typedef struct {
  GString *text;
  GArray *ends; /* of gsize */
} MspXlsxStrings;

void msp_xlsx_strings_release (MspXlsxStrings *self);

GInputStream *msp_sheet_stream_new (GBytes *file, const char *path, MspXlsxStrings *strings,
                                    const MspLimits *limits);
