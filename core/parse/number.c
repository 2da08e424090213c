#include "core/parse/number.h"

#include <math.h>

/* Any 19 digits fit in 64 bits. */
#define MAX_DIGITS 19
#define MAX_EXPONENT 100000000

typedef struct {
  gboolean is_negative;
  MspSlice whole;
  MspSlice fraction;
  gint64 exponent;
} Decimal;

static inline gboolean
is_digit (char c)
{
  return (guchar)(c - '0') < 10;
}

static MspSlice
take_digits (const char **at, const char *end)
{
  const char *start = *at;

  while (*at < end && is_digit (**at))
    (*at)++;
  return (MspSlice){ start, (gsize)(*at - start) };
}

/* Passes over a sign; TRUE if it was a minus. */
static gboolean
take_sign (const char **at, const char *end)
{
  if (*at == end || (**at != '-' && **at != '+'))
    return FALSE;
  return *(*at)++ == '-';
}

static gboolean
take_exponent (const char **at, const char *end, gint64 *exponent)
{
  gboolean is_negative = take_sign (at, end);
  MspSlice digits = take_digits (at, end);

  for (gsize i = 0; i < digits.length; i++)
    *exponent = MIN (*exponent * 10 + (digits.data[i] - '0'), MAX_EXPONENT);
  if (is_negative)
    *exponent = -*exponent;
  return digits.length > 0;
}

static gboolean
split_decimal (MspSlice text, Decimal *decimal)
{
  const char *at;
  const char *end;

  if (text.length == 0)
    return FALSE;
  text = msp_slice_trim (text);
  at = text.data;
  end = at + text.length;
  *decimal = (Decimal){ .is_negative = take_sign (&at, end) };
  decimal->whole = take_digits (&at, end);
  if (at < end && *at == '.')
    at++;
  decimal->fraction = take_digits (&at, end);
  if (at < end && (*at == 'e' || *at == 'E'))
    {
      at++;
      if (!take_exponent (&at, end, &decimal->exponent))
        return FALSE;
    }
  return at == end && decimal->whole.length + decimal->fraction.length > 0;
}

static gint64
digit_count (const Decimal *decimal)
{
  return (gint64)(decimal->whole.length + decimal->fraction.length);
}

/* Counts through both parts; there are zeros without end on either side. */
static guint
digit_at (const Decimal *decimal, gint64 index)
{
  gint64 n_whole = (gint64)decimal->whole.length;

  if (index < 0 || index >= digit_count (decimal))
    return 0;
  return (guint)((index < n_whole ? decimal->whole.data[index]
                                  : decimal->fraction.data[index - n_whole])
                 - '0');
}

static gint64
point_index (const Decimal *decimal)
{
  return (gint64)decimal->whole.length + decimal->exponent;
}

static gint64
scale (const Decimal *decimal, int exponent)
{
  gint64 n_kept = point_index (decimal) + exponent;
  guint64 value = 0;

  for (gint64 i = 0; i < n_kept && (value > 0 || i < digit_count (decimal)); i++)
    {
      if (value > G_MAXINT64 / 10)
        return MSP_NULL_I64;
      value = value * 10 + digit_at (decimal, i);
    }
  value += digit_at (decimal, n_kept) >= 5;
  if (value > G_MAXINT64)
    return MSP_NULL_I64;
  return decimal->is_negative ? -(gint64)value : (gint64)value;
}

/* Appends eight digits to @value at once: pairs, then fours, then all. */
static inline gboolean
append_eight_digits (const char *text, guint64 *value)
{
  guint64 word;

  memcpy (&word, text, sizeof word);
  word = GUINT64_FROM_LE (word) ^ 0x3030303030303030U;
  if (((word + 0x7676767676767676U) | word) & 0x8080808080808080U)
    return FALSE;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
  *value = *value * 100000000 + ((word * 10000 + (word >> 32)) & 0xffffffffU);
  return TRUE;
}

/* The usual case, digits with at most one point, in one pass. Null for anything else. */
static inline gint64
scale_plain (MspSlice text, int exponent, gboolean takes_fraction)
{
  guint64 value = 0;
  gsize i = 0;

  while (i + 8 <= text.length && append_eight_digits (text.data + i, &value))
    i += 8;
  for (; i < text.length && is_digit (text.data[i]); i++)
    value = value * 10 + (guint)(text.data[i] - '0');
  if (i == 0 || exponent < 0 || i + (gsize)exponent > MAX_DIGITS)
    return MSP_NULL_I64;
  if (takes_fraction && i < text.length && text.data[i] == '.')
    {
      for (i++; exponent > 0 && i < text.length && is_digit (text.data[i]); i++, exponent--)
        value = value * 10 + (guint)(text.data[i] - '0');
      if (i < text.length && is_digit (text.data[i]))
        value += text.data[i] >= '5';
      while (i < text.length && is_digit (text.data[i]))
        i++;
    }
  for (; exponent > 0; exponent--)
    value *= 10;
  return i == text.length && value <= G_MAXINT64 ? (gint64)value : MSP_NULL_I64;
}

gint64
msp_parse_scaled (MspSlice text, int exponent)
{
  gint64 value = scale_plain (text, exponent, TRUE);
  Decimal decimal;

  if (G_LIKELY (value != MSP_NULL_I64) || !split_decimal (text, &decimal))
    return value;
  return scale (&decimal, exponent);
}

gint64
msp_parse_integer (MspSlice text)
{
  gint64 value = scale_plain (text, 0, FALSE);
  Decimal decimal;

  if (G_LIKELY (value != MSP_NULL_I64) || !split_decimal (text, &decimal))
    return value;
  for (gint64 i = MAX (point_index (&decimal), 0); i < digit_count (&decimal); i++)
    if (digit_at (&decimal, i) != 0)
      return MSP_NULL_I64;
  return scale (&decimal, 0);
}

static double
parse_long_real (MspSlice text)
{
  g_autofree char *copy = msp_slice_dup (text);
  double value = g_ascii_strtod (copy, NULL);

  return isfinite (value) ? value : NAN;
}

/* Up to 15 digits and these powers are exact doubles, so one division rounds correctly. */
static const double powers[] = { 1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };

/* The usual case, a few digits with at most one point, in one pass. */
static inline gboolean
parse_plain_real (MspSlice text, double *value)
{
  gint64 digits = 0;
  gsize n_fraction = 0;
  gsize i = 0;

  if (text.length >= G_N_ELEMENTS (powers))
    return FALSE;
  for (; i < text.length && is_digit (text.data[i]); i++)
    digits = digits * 10 + (text.data[i] - '0');
  if (i > 0 && i < text.length && text.data[i] == '.')
    for (i++; i < text.length && is_digit (text.data[i]); i++, n_fraction++)
      digits = digits * 10 + (text.data[i] - '0');
  *value = (double)digits / powers[n_fraction];
  return i > 0 && i == text.length;
}

double
msp_parse_real (MspSlice text)
{
  Decimal decimal;
  gint64 digits = 0;
  double value;

  if (G_LIKELY (parse_plain_real (text, &value)))
    return value;
  if (!split_decimal (text, &decimal))
    return NAN;
  if (decimal.exponent != 0 || digit_count (&decimal) >= (gint64)G_N_ELEMENTS (powers))
    return parse_long_real (text);
  for (gint64 i = 0; i < digit_count (&decimal); i++)
    digits = digits * 10 + digit_at (&decimal, i);
  return (decimal.is_negative ? -(double)digits : (double)digits) / powers[decimal.fraction.length];
}

gboolean
msp_number_is_rounded (MspSlice text)
{
  Decimal decimal;

  return split_decimal (text, &decimal) && decimal.exponent > (gint64)decimal.fraction.length;
}
