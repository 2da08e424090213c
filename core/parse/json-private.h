/* The state that the parts of the JSON scanner share. */
#pragma once

#include "core/parse/json-value.h"

struct MspJson {
  MspWindow window;
  MspJsonParser parser;
  MspLimits limits;
  GString *closers;           /* one for each entered container */
  gboolean is_first;          /* the innermost has had no value yet */
  gboolean is_value_due;      /* next has announced a value that is still unread */
  gboolean is_resynchronised; /* the comma before the next value went with the damage */
  gboolean has_read_value;
  gboolean may_read_ahead; /* by how much depends on the spare cores */
  GString *key;
  MspSlice record;

  /* A string is unescaped to the offset that it has in the record, so texts never collide. */
  char *unescaped;
  gsize unescaped_capacity;

  MspTally damage[MSP_JSON_N_DAMAGES];
};

/* @text lies in the last record. */
MspSlice msp_json_unescape_in_record (MspJson *self, MspSlice text);
