/* Grouping: numbers distinct keys 0, 1, 2... in the order first seen, so that what is gathered
 * for each key can live in a plain array. */
#ifndef MSPROF_LIB_INDEX_H
#define MSPROF_LIB_INDEX_H

#include <msprof/lib/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MSP_NOT_FOUND SIZE_MAX

typedef struct {
  const void *bytes; /* aligned to 8 bytes, and never moved */
  size_t size_bytes;
  uint64_t hash;
} MspIndexKey;

/* Start from `{ 0 }`. */
typedef struct {
  MSP_VEC (MspIndexKey) keys;
  uint64_t *slots; /* private, as are the rest */
  size_t slot_count;
  MSP_VEC (char *) chunks;
  size_t room_bytes;
} MspIndex;

/* The number of @key, which is the former count of keys if it is new. The key is copied and
 * compared as bytes, so a struct must have no padding. */
size_t msp_index_add (MspRun *run, MspIndex *index, const void *key, size_t size_bytes);
size_t msp_index_find (const MspIndex *index, const void *key, size_t size_bytes);

size_t msp_index_add_text (MspRun *run, MspIndex *index, const char *key);
size_t msp_index_find_text (const MspIndex *index, const char *key);

/* Gives its memory back early and leaves it empty. */
void msp_index_clear (MspRun *run, MspIndex *index);

#ifdef __cplusplus
}
#endif

#endif
