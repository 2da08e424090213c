/* What the host and a worker say to each other: frames on a socket, each holding a GVariant.
 * A worker runs foreign code, so the host checks everything that it receives. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

/* A worker is started as `msprof-worker HOST_PID ANALYZER PLUGIN_FILE...`. If ANALYZER is empty it
 * describes each file's analyzers in turn, and ends. */
enum {
  MSP_WORKER_SOCKET_FD = 3,
  MSP_WORKER_FIRST_MODEL_FD = 4,
};

/* The key of an analyzer's section that lists further tables for it to read. */
#define MSP_EXTRA_TABLES_KEY "extra_tables"

/* `plugin check` sets this key of the section `host`. A call that asks for an undeclared table then
 * gets the first note, with the table as its message; likewise for an undeclared analyzer. */
#define MSP_IS_CHECKING_KEY "is_checking"
#define MSP_UNDECLARED_TABLE_NOTE "@undeclared"
#define MSP_UNDECLARED_ANALYZER_NOTE "@undeclared-analyzer"

typedef enum {
  /* To a worker. */
  MSP_MESSAGE_SETUP = 1,
  MSP_MESSAGE_CALL,
  MSP_MESSAGE_NO_TABLE,
  /* Both ways: a table that the call emitted, or the answer to a fetch. */
  MSP_MESSAGE_TABLE,
  /* From a worker. */
  MSP_MESSAGE_STARTED,
  MSP_MESSAGE_ANALYZERS,
  MSP_MESSAGE_FETCH,
  MSP_MESSAGE_OPEN, /* absent tables of a profile; MSP_MESSAGE_NO_TABLE says that they are in */
  MSP_MESSAGE_PROGRESS,
  MSP_MESSAGE_DONE,
  /* A worker's last words. */
  MSP_MESSAGE_STACK_FRAME,
  MSP_MESSAGE_DECLINED,
  MSP_MESSAGE_MISUSED,
  MSP_MESSAGE_OUT_OF_MEMORY,
  MSP_MESSAGE_WROTE_TO_MODEL,
} MspMessageKind;

typedef struct {
  guint64 kind;
  guint64 size_bytes;
} MspFrame;

/* clang-format off */

/* Type, bits of a number, text. */
#define MSP_WIRE_CELL "(uts)"
#define MSP_WIRE_FIELDS "a(s" MSP_WIRE_CELL ")"

/* Model, number of profiles seen, tables that may be read, configuration, language, catalogue. */
#define MSP_WIRE_SETUP "(vuta{sv}say)"
/* Profile or MSP_FROM_REDUCE, memory limit in bytes, time limit in seconds. */
#define MSP_WIRE_CALL "(utd)"
/* Analyzer (empty for the caller), profile or MSP_FROM_REDUCE, table. */
#define MSP_WIRE_FETCH "(sus)"

/* Name, type, unit, header, group, null text, style. */
#define MSP_WIRE_COLUMN "(sumsmsmsmsu)"
/* Name, flags, columns, rows, each column's values padded to 8 bytes, text offsets, texts. */
#define MSP_WIRE_TABLE "(sua" MSP_WIRE_COLUMN "taatauay)"

/* Severity, flags, id, subject, variant, table, title, remedy, recoverable time, evidence, ranks,
 * steps. */
#define MSP_WIRE_FINDING "(uusmsmsmsmsms" MSP_WIRE_CELL MSP_WIRE_FIELDS "aiai)"
/* Level, code, message, fields. */
#define MSP_WIRE_NOTE "(usms" MSP_WIRE_FIELDS ")"
/* Kind, path, tables, bytes, source, script. */
#define MSP_WIRE_EXPORT "(usasaymsms)"
/* Kind, flags, id, table, title, x, y, label, group, values, findings. */
#define MSP_WIRE_CHART "(uussmsmsmsmsmsasas)"
/* Status, reason (may be empty) and its fields, findings, notes, exports, charts. */
#define MSP_WIRE_DONE \
  "(us" MSP_WIRE_FIELDS "a" MSP_WIRE_FINDING "a" MSP_WIRE_NOTE "a" MSP_WIRE_EXPORT \
  "a" MSP_WIRE_CHART ")"

/* Type, name, default, help. */
#define MSP_WIRE_OPTION "(usmss)"
/* Name, version, summary, flags, has map, has reduce, options, the four lists of needs, and file
 * patterns. */
#define MSP_WIRE_ANALYZER "(sssubba" MSP_WIRE_OPTION "asasasasas)"

/* Innermost first, as the text `OFFSET<tab>SYMBOL<tab>MODULE`; the symbol may be empty. */
#define MSP_WIRE_STACK_FRAME "s"
#define MSP_MAX_STACK_FRAMES 12

/* clang-format on */

/* The body of a frame as a full reference, or NULL if @kind is unknown. */
GVariant *msp_message_decode (guint64 kind, GBytes *body);

/* Floating values whose texts are made valid UTF-8. For the first, NULL is the empty text. */
GVariant *msp_wire_text (const char *text);
GVariant *msp_wire_optional_text (const char *text);
GVariant *msp_wire_texts (const char *const *texts);
GVariant *msp_wire_cell (MspCell cell);
GVariant *msp_wire_fields (const MspField *fields, guint32 n_fields);

/* The texts of these point into the message. A cell of an unknown type is null. */
MspCell msp_wire_read_cell (GVariant *cell);
/* @fields has room for each child of @list. */
void msp_wire_read_fields (GVariant *list, MspField *fields);
