/* Numbers as spreadsheets spell them around the world: `1,234.5`, `1.234,5`, `1 234,5`. */
#pragma once

#include "core/parse/slice.h"

/* A set of decimal marks. */
typedef enum {
  MSP_MARK_NONE = 0,
  MSP_MARK_POINT = 1,
  MSP_MARK_COMMA = 2,
  MSP_MARK_BOTH = 3,
} MspMarks;

typedef struct {
  char with_point[64]; /* the number as number.h reads it, if the decimal mark is a point */
  char with_comma[64];
} MspLocalNumber;

/* The marks with which @text is a number. The two readings of `12` are equal; of `1,234`, not.
 * @unit, which may be NULL, may follow the number. */
MspMarks msp_local_number_read (MspLocalNumber *self, MspSlice text, const char *unit);
