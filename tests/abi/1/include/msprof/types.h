/* Values and columns: the plain data that crosses the plugin ABI in both directions. */
#ifndef MSPROF_TYPES_H
#define MSPROF_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* The newest API level that these headers describe. */
#define MSP_NEWEST_API_LEVEL 1

/* The level that the plugin is written for. What later levels add is hidden unless this is defined
 * higher, so building with a newer SDK never makes a plugin need a newer host. */
#ifndef MSP_API_LEVEL
#define MSP_API_LEVEL 1
#endif
#if MSP_API_LEVEL < 1 || MSP_API_LEVEL > MSP_NEWEST_API_LEVEL
#error "These headers do not describe that MSP_API_LEVEL; see MSP_NEWEST_API_LEVEL"
#endif

#define MSP_N_ELEMENTS(array) (sizeof (array) / sizeof ((array)[0]))

/* Unknown is null, never 0. A null MSP_TYPE_F64 is NaN. */
#define MSP_NULL_I32 INT32_MIN
#define MSP_NULL_I64 INT64_MIN
#define MSP_NULL_TEXT 0u
#define MSP_NO_ROW (-1)

/* In SQL, the `id` of a row is its profile's index times this, plus its position in the table. */
#define MSP_IDS_PER_PROFILE INT64_C (10000000000)

typedef uint32_t MspType;
enum {
  MSP_TYPE_NULL = 0,
  MSP_TYPE_I32 = 1,  /* int32_t */
  MSP_TYPE_I64 = 2,  /* int64_t */
  MSP_TYPE_F64 = 3,  /* double */
  MSP_TYPE_TEXT = 4, /* MspTextId in a column, a C string in a cell */
  MSP_TYPE_ENUM = 5, /* uint8_t counting from 1; 0 is null. Later hosts add labels */
  MSP_TYPE_ROW = 6,  /* int32_t: a row of a table of the same profile, or MSP_NO_ROW */
  MSP_TYPE_BOOL = 7, /* cells and result columns only; read back as MSP_TYPE_I64 */
};

/* An index into an MspStrings. Within one pool, equal texts have equal ids. */
typedef uint32_t MspTextId;

/* A pool of NUL-terminated, valid UTF-8 strings. All tables of a profile share one.
 * Ids are dense, so an array of @count items can cache something about each text. */
typedef struct {
  uint32_t struct_size;
  uint32_t count; /* including id 0, the null text, which reads as "" */
  const uint32_t *offsets;
  const char *bytes;
} MspStrings;

static inline const char *
msp_string (const MspStrings *strings, MspTextId id)
{
  return strings->bytes + strings->offsets[id];
}

/* One read-only column. The caller sets @struct_size; the host fills the rest. */
typedef struct {
  uint32_t struct_size;
  MspType type;
  const char *name;
  const void *values;  /* one for each row of the table */
  uint32_t has_values; /* 0 when every row is null */
  uint32_t reserved;
} MspColumn;

/* One value. Cells are passed in arrays, so this struct never grows. */
typedef struct {
  MspType type; /* MSP_TYPE_NULL, _I64, _F64, _TEXT or _BOOL */
  union {
    int64_t integer;
    double real;
    const char *text;
  } as;
} MspCell;

/* A named value: a piece of evidence, a message's argument or a query's parameter.
 * Passed in arrays, so it never grows. Names end in their unit: `wait_us`, `size_bytes`. */
typedef struct {
  const char *name;
  MspCell value;
} MspField;

/* The constructors turn the model's nulls into null cells. */
static inline MspCell
msp_null (void)
{
  MspCell cell = { MSP_TYPE_NULL, { 0 } };
  return cell;
}

static inline MspCell
msp_int (int64_t value)
{
  MspCell cell = { MSP_TYPE_I64, { value } };
  return value == MSP_NULL_I64 ? msp_null () : cell;
}

static inline MspCell
msp_int32 (int32_t value)
{
  return value == MSP_NULL_I32 ? msp_null () : msp_int (value);
}

static inline MspCell
msp_bool (int value)
{
  MspCell cell = { MSP_TYPE_BOOL, { value != 0 } };
  return cell;
}

static inline MspCell
msp_real (double value)
{
  MspCell cell = { MSP_TYPE_F64, { 0 } };
  cell.as.real = value;
  return value == value ? cell : msp_null ();
}

static inline MspCell
msp_text (const char *value)
{
  MspCell cell = { MSP_TYPE_TEXT, { 0 } };
  cell.as.text = value;
  return value != NULL ? cell : msp_null ();
}

static inline MspCell
msp_pooled_text (const MspStrings *strings, MspTextId id)
{
  return id == MSP_NULL_TEXT ? msp_null () : msp_text (msp_string (strings, id));
}

/* A duration of the model as microseconds, the unit of reports. */
static inline MspCell
msp_us (int64_t duration_ns)
{
  return duration_ns == MSP_NULL_I64 ? msp_null () : msp_real ((double)duration_ns / 1e3);
}

/* Expands to the two arguments `fields, n_fields` (C only):
 *   MSP_FIELDS ({ "calls", msp_int (3) }, { "total_us", msp_us (total_ns) }) */
#define MSP_FIELDS(...)                                                                            \
  (const MspField[]){ __VA_ARGS__ },                                                               \
      (uint32_t)(sizeof ((const MspField[]){ __VA_ARGS__ }) / sizeof (MspField))

#endif
