/* Numbers from decimal text. Blanks and tabs around the number are ignored. Anything else that is
 * not a number, and any result out of range, gives null. */
#pragma once

#include "core/parse/slice.h"

#include <msprof/types.h>

/* The value times 10^@exponent, rounded half away from zero, with no floating point on the way:
 * a double resolves epoch microseconds to only 0.25. Takes `1.5e-3` too. */
gint64 msp_parse_scaled (MspSlice text, int exponent);

static inline gint64
msp_parse_us_as_ns (MspSlice text)
{
  return msp_parse_scaled (text, 3);
}

static inline gint64
msp_parse_ms_as_ns (MspSlice text)
{
  return msp_parse_scaled (text, 6);
}

/* Takes `2.0`, as pandas writes ids, but not `2.5`. */
gint64 msp_parse_integer (MspSlice text);

/* Null is NaN; so are `inf` and `nan`. Independent of the locale. */
double msp_parse_real (MspSlice text);

/* Whether an exponent stands in for digits before the point, as in the `1.69512E+15` to which a
 * spreadsheet rounds a timestamp. */
gboolean msp_number_is_rounded (MspSlice text);
