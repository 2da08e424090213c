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

/* What the parts of a workbook share. Held with g_atomic_rc_box_acquire (). */
typedef struct {
  GBytes *file;
  MspLimits limits;
  guint64 made_bytes;  /* of all parts together, since any number of sheets can name one part */
  GString *strings;    /* the shared strings, back to back */
  GArray *string_ends; /* of gsize */
} MspXlsxBook;

MspXlsxBook *msp_xlsx_book_new (GBytes *file, const MspLimits *limits);
void msp_xlsx_book_release (MspXlsxBook *self);

typedef struct MspXlsxPart MspXlsxPart;

/* Borrows @book. */
MspXlsxPart *msp_xlsx_part_new (MspXlsxBook *book, const char *path, const MspXmlHandler *handler,
                                gpointer data);
void msp_xlsx_part_free (MspXlsxPart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspXlsxPart, msp_xlsx_part_free)

/* Parses the next piece. FALSE at the part's end, and on an error. */
gboolean msp_xlsx_part_advance (MspXlsxPart *self, GError **error);

/* Counts @length bytes made from a part against the limits on unpacking. */
gboolean msp_xlsx_book_charge (MspXlsxBook *self, gsize length, GError **error);

/* Sets an MSP_ERROR_LIMIT and returns FALSE. */
gboolean msp_xlsx_refuse (const char *limit_name, guint64 limit, GError **error);

GInputStream *msp_sheet_stream_new (MspXlsxBook *book, const char *path);
