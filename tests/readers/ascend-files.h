/* Small Ascend files for tests, spelt as string literals. Times are in microseconds. */
#pragma once

#include "tests/readers/load-support.h"

#define SUMMARY_HEADER                                                                             \
  "Device_id,Task ID,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)\n"
#define TOTALS_HEADER "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)\n"

#define PROCESS(pid, name, label)                                                                  \
  "{'ph':'M','name':'process_name','pid':" pid ",'args':{'name':'" name "'}},"                     \
  "{'ph':'M','name':'process_labels','pid':" pid ",'args':{'labels':'" label "'}}"
#define SLICE(pid, tid, name, start, dur, rest)                                                    \
  "{'ph':'X','name':'" name "','pid':" pid ",'tid':" tid ",'ts':'" start "','dur':" dur "," rest "}"
#define TASK(pid, name, start, dur, type)                                                          \
  SLICE (pid, "2", name, start, dur, "'args':{'Task Type':'" type "'}")
#define FLOW(phase, category, id, pid, tid, time)                                                  \
  "{'ph':'" phase "','cat':'" category "','id':'" id "','pid':" pid ",'tid':" tid ",'ts':'" time   \
  "'}"

static inline void
put (const char *dir, const char *relative_path, const char *contents)
{
  g_free (msp_test_write_file (dir, relative_path, contents));
}

/* JSON is easier to read with `'` for its quotes. */
static inline void
put_json (const char *dir, const char *relative_path, const char *contents)
{
  g_autofree char *json = g_strdelimit (g_strdup (contents), "'", '"');

  put (dir, relative_path, json);
}

static inline void
assert_compute (const MspLoaded *loaded, guint profile, gint64 count, gint64 sum_ns)
{
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, MSP_KERNEL_COMPUTE).count, ==, count);
  g_assert_cmpint (msp_loaded_kernels (loaded, profile, MSP_KERNEL_COMPUTE).sum, ==, sum_ns);
}

static inline void
assert_quiet (const MspLoaded *loaded)
{
  const GPtrArray *list = msp_diagnostics_list (loaded->diagnostics);

  g_assert_cmpstr (list->len > 0 ? ((const MspDiagnostic *)list->pdata[0])->code : NULL, ==, NULL);
}

/* Of the first profile. */
#define VALUE(loaded, TABLE, column, row)                                                          \
  msp_loaded_integer (loaded, 0, MSP_TABLE_##TABLE, column, row)
#define TEXT(loaded, TABLE, column, row) msp_loaded_text (loaded, 0, MSP_TABLE_##TABLE, column, row)
#define ROWS(loaded, TABLE) msp_loaded_rows (loaded, 0, MSP_TABLE_##TABLE)
