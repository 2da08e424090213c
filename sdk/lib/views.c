#include <msprof/lib/views.h>

#include <math.h>
#include <msprof/lib/memory.h>
#include <msprof/lib/text.h>
#include <stdlib.h>

size_t
msp_row_count (MspRun *run, const MspTable *table)
{
  return table != NULL ? (size_t)run->host->row_count (table) : 0;
}

static MspColumn
find_column (MspRun *run, const MspTable *table, const char *name)
{
  MspColumn column = { .struct_size = sizeof column };

  if (table == NULL || !run->host->column (table, name, &column))
    return (MspColumn){ .type = MSP_TYPE_NULL };
  return column;
}

const void *
msp_column_values (MspRun *run, const MspTable *table, const char *name, MspType type)
{
  MspColumn column = find_column (run, table, name);

  return column.type == type ? column.values : NULL;
}

bool
msp_column_has_values (MspRun *run, const MspTable *table, const char *name)
{
  return find_column (run, table, name).has_values != 0;
}

static const MspStrings *
strings_of (MspRun *run, const MspTable *table)
{
  static const uint32_t null_offset = 0;
  static const MspStrings only_null = { sizeof only_null, 1, &null_offset, "" };

  return table != NULL ? run->host->strings (table) : &only_null;
}

static const void *
make_nulls (MspRun *run, MspType type, size_t count)
{
  int64_t *wide = MSP_NEW (run, int64_t, count);

  for (size_t row = 0; row < count; row++)
    if (type == MSP_TYPE_I64)
      wide[row] = MSP_NULL_I64;
    else if (type == MSP_TYPE_F64)
      ((double *)(void *)wide)[row] = NAN;
    else if (type == MSP_TYPE_I32 || type == MSP_TYPE_ROW)
      ((int32_t *)(void *)wide)[row] = type == MSP_TYPE_ROW ? MSP_NO_ROW : MSP_NULL_I32;
  return wide;
}

/* A plugin built with a newer SDK knows columns that an older host lacks. */
static const void *
values_or_nulls (MspRun *run, const MspTable *table, const char *name, MspType type)
{
  const void *values = msp_column_values (run, table, name, type);

  return values != NULL || table == NULL ? values
                                         : make_nulls (run, type, msp_row_count (run, table));
}

#define BIND_COLUMN(type, name, detail, description)                                               \
  view.name = values_or_nulls (run, view.table, #name, MSP_TYPE_##type);
#define DEFINE_VIEW(ID, name, Type, description)                                                   \
  Msp##Type##View msp_view_##name (MspRun *run, const MspProfile *profile)                         \
  {                                                                                                \
    Msp##Type##View view = { .table = run->host->model_table (run, profile, #name) };              \
                                                                                                   \
    view.count = (int32_t)msp_row_count (run, view.table);                                         \
    view.strings = strings_of (run, view.table);                                                   \
    MSP_##ID##_COLUMNS (BIND_COLUMN) return view;                                                  \
  }
MSP_TABLES (DEFINE_VIEW)

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): a view that has rows has all its columns. */
const char *
msp_metadata (MspRun *run, const MspProfile *profile, const char *name)
{
  MspMetadataView metadata = msp_view_metadata (run, profile);

  for (int32_t i = 0; i < metadata.count; i++)
    if (msp_equals (msp_string (metadata.strings, metadata.name[i]), name))
      return msp_string (metadata.strings, metadata.value[i]);
  return NULL;
}

double
msp_metadata_number (MspRun *run, const MspProfile *profile, const char *name)
{
  const char *text = msp_metadata (run, profile, name);
  char *end = NULL;
  double number = text != NULL ? strtod (text, &end) : NAN;

  return end != text && *end == '\0' ? number : NAN;
}

const double *
msp_kernel_counter (MspRun *run, const MspProfile *profile, const char *name)
{
  MspKernelCounterView counters = msp_view_kernel_counters (run, profile);
  MspTextId wanted = msp_find_text (counters.strings, name);
  size_t kernel_count = msp_row_count (run, run->host->model_table (run, profile, "kernels"));
  double *values = NULL;

  for (int32_t i = 0; i < counters.count && kernel_count > 0 && wanted != MSP_NULL_TEXT; i++)
    {
      if (counters.name[i] != wanted)
        continue;
      if (values == NULL)
        {
          values = MSP_NEW (run, double, kernel_count);
          for (size_t kernel = 0; kernel < kernel_count; kernel++)
            values[kernel] = NAN;
        }
      values[counters.kernel[i]] = counters.value[i];
    }
  return values;
}
/* NOLINTEND(clang-analyzer-core.NullDereference) */
