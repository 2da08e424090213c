/* The records of a long array, scanned on as many cores as are spare. */
#pragma once

#include "core/parse/json.h"

typedef struct {
  gsize digest_bytes;

  /* Fills @digest from @record alone, on any thread and in any order. It may not ask the scanner
   * for texts, and what it makes may be thrown away. */
  void (*digest) (const MspJsonNode *record, gpointer digest);

  /* Gets the digests one at a time and in the file's order, though not all on one thread. The
   * record is valid meanwhile, as if msp_json_take () had just given it. */
  void (*consume) (MspJson *json, gpointer digest, gpointer data);

  gsize chunk_bytes; /* how much a thread scans at a time; 0 for what is fastest */
} MspJsonRecordReader;

/* Reads the rest of the entered array. Records and damage are exactly those that a loop of
 * msp_json_next () and msp_json_take () finds. Returns how many records were scanned in chunks. */
guint64 msp_json_read_records (MspJson *self, const MspJsonRecordReader *reader, gpointer data);
