/* The process's records: a ring of fixed size with many writers and one reader. Its lock is only
 * ever held to copy one record, never during a system call. */
#pragma once

#include <msprof/monitor.h>
#include <stdbool.h>

/* With the NUL. Longer texts are cut. */
#define MSPMON_NAME_BYTES 1024
#define MSPMON_LABEL_BYTES 256

/* Devices from here on are recorded, but not listed beside the rank. */
#define MSPMON_LISTED_DEVICES 64

/* A record in which nothing applies yet. */
#define MSPMON_BLANK_RECORD                                                                        \
  ((MspmonRecord){                                                                                 \
      .process_id = -1, .thread_id = -1, .device_id = -1, .stream_id = -1, .element_count = -1 })

/* The store at one moment. Its records stay in place until they are released or it is reopened. */
typedef struct {
  const char *ring;
  uint64_t capacity;
  uint64_t position; /* of the oldest record, in bytes ever written */
  uint64_t end;
  uint64_t device_bits;
  MspmonCounts counts;
} MspmonSnapshot;

/* Takes over @ring, from mspmon_map (), in place of the last. @capacity is a multiple of 8. */
void mspmon_store_open (char *ring, uint64_t capacity);

/* Records that come later are ignored. */
void mspmon_store_close (void);

/* Drops and counts the record if there is no room. Its texts may be NULL or any bytes. */
void mspmon_store_add (const MspmonRecord *record);
void mspmon_store_count_dropped (void);
void mspmon_store_count_refused_buffer (void);

MspmonSnapshot mspmon_store_snapshot (void);

/* Moves the snapshot's position past the record that it gives; false at its end. */
bool mspmon_snapshot_next (MspmonSnapshot *self, MspmonRecord *record);

/* Frees the room of the @count records before @position, which have been sent. */
void mspmon_store_release (uint64_t position, uint64_t count);

/* Counts all that it holds as dropped. */
void mspmon_store_drop_held (void);

void mspmon_store_reset_in_child (void);
