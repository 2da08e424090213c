/* What was dropped, repaired or missing, kept as data until the report words it. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

typedef enum {
  MSP_DIAGNOSTIC_INFO,
  MSP_DIAGNOSTIC_WARNING, /* the data is whole, but something is missing or doubtful */
  MSP_DIAGNOSTIC_DAMAGE,  /* a warning that data was lost or repaired; --strict fails on it */
} MspDiagnosticLevel;

/* Its text is the catalogue's `diagnostic.<code>`, filled from the fields. */
typedef struct {
  MspDiagnosticLevel level;
  char *code;
  char *file; /* may be NULL */
  MspField *fields;
  guint32 n_fields;
} MspDiagnostic;

/* Any thread may add to it. */
typedef struct MspDiagnostics MspDiagnostics;

MspDiagnostics *msp_diagnostics_new (void);
void msp_diagnostics_free (MspDiagnostics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspDiagnostics, msp_diagnostics_free)

/* Copies its arguments. Pass the last two with MSP_FIELDS, or as `NULL, 0`. */
void msp_diagnostics_add (MspDiagnostics *self, MspDiagnosticLevel level, const char *code,
                          const char *file, const MspField *fields, guint32 n_fields);

/* Moves everything out of @other. */
void msp_diagnostics_take (MspDiagnostics *self, MspDiagnostics *other);

guint msp_diagnostics_count (MspDiagnostics *self, MspDiagnosticLevel level);

/* The MspDiagnostic items by file and code, so that thread timing never shows in a report.
 * Borrowed until the next change. */
const GPtrArray *msp_diagnostics_list (MspDiagnostics *self);

/* The first one with @code, or NULL. */
const MspDiagnostic *msp_diagnostics_find (MspDiagnostics *self, const char *code);

/* Deep copies, in which every text is valid UTF-8. */
MspField *msp_fields_copy (const MspField *fields, guint32 n_fields);
void msp_fields_free (MspField *fields, guint32 n_fields);
