/* Ascend's CSV files. */
#include "sdk/sample/write/ascend.h"

#include <string.h>

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  int64_t left = (*(const Task *const *)a)->start_ns;
  int64_t right = (*(const Task *const *)b)->start_ns;

  return (left > right) - (left < right);
}

static void
put_task_times (GString *out, const Profile *profile, const Task *task, int64_t wait_ns)
{
  put (out, "%t\t,%t,%t,", profile_time (profile, task->start_ns), task->end_ns - task->start_ns,
       wait_ns);
}

static void
put_brief_row (GString *out, const Profile *profile, const Task *task, int64_t wait_ns)
{
  put (out, "%d,%s,N/A,%s,", task->step, task->name,
       task_communicates (task) ? "COMMUNICATION" : "N/A");
  put_task_times (out, profile, task, wait_ns);
  put (out, "0\r\n");
}

static void
put_communication_row (GString *out, const Profile *profile, const Task *task, int64_t wait_ns)
{
  enum {
    UNUSED_COLUMNS = 9 + N_COUNTERS + 1
  };

  put (out, "%d,%d," ASCEND_NO_ID ",N/A,N/A,%s,hcom_%s_,N/A,COMMUNICATION,", task->step,
       profile->device, task->name, task_verb (task->kind));
  put_task_times (out, profile, task, wait_ns);
  put (out, "0,");
  put_repeated (out, "N/A", ",", UNUSED_COLUMNS);
  put (out, "\r\n");
}

static void
put_kernel_row (GString *out, const Profile *profile, const Task *task, int64_t wait_ns)
{
  const Kernel *kernel = task->kernel;
  const CoreTraits *core = ascend_core (task);
  double counters[N_COUNTERS];

  put (out, "%d,%d," ASCEND_NO_ID ",%d,%d,%s,%s,dynamic,%s,", task->step, profile->device,
       task_id (profile->recording, task), task->stream, task->name, kernel->op->type, core->name);
  put_task_times (out, profile, task, wait_ns);
  put (out, "%d,%d,NO,\"\"\"%s\"\"\",", core->blocks, core->mix_blocks, kernel->input_shapes);
  put_repeated (out, "DT_BF16", ";", kernel->n_inputs);
  put (out, ",");
  put_repeated (out, "ND", ";", kernel->n_inputs);
  put (out, ",\"\"\"%s\"\"\",DT_BF16,ND,N/A", kernel->output_shape);
  ascend_counters (task, counters);
  for (int i = 0; i < N_COUNTERS; i++)
    if (g_str_has_suffix (ascend_counter_names[i].column, "cycles"))
      put (out, ",%l", (int64_t)counters[i]);
    else
      put (out, ",%f", counters[i]);
  put (out, ",%f\r\n", 1e5 * counters[0] / (double)(task->end_ns - task->start_ns));
}

static void
put_kernel_header (GString *out, bool is_brief)
{
  if (is_brief)
    {
      put (out, "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),"
                "Block Dim\r\n");
      return;
    }
  put (out, "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,"
            "Start Time(us),Duration(us),Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,"
            "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,"
            "Output Formats,Context ID");
  for (int i = 0; i < N_COUNTERS; i++)
    put (out, ",%s", ascend_counter_names[i].column);
  put (out, ",cube_utilization(%%)\r\n");
}

void
write_kernel_details (const Profile *profile, GString *out)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new ();
  bool is_brief = profile->options->level == 0;
  int64_t previous_end_ns = G_MAXINT64;

  SAMPLE_FOREACH (Task, task, profile->recording->tasks)
    if (task->kind != TASK_COPY)
      g_ptr_array_add (rows, (gpointer)task);
  g_ptr_array_sort (rows, compare_starts);

  put_kernel_header (out, is_brief);
  for (guint i = 0; i < rows->len; i++)
    {
      const Task *task = rows->pdata[i];
      int64_t wait_ns = MAX (task->start_ns - previous_end_ns, 0);

      if (is_brief)
        put_brief_row (out, profile, task, wait_ns);
      else if (task_communicates (task))
        put_communication_row (out, profile, task, wait_ns);
      else
        put_kernel_row (out, profile, task, wait_ns);
      previous_end_ns = task->end_ns;
    }
}

typedef struct {
  const Task *example;
  int count;
  int64_t total_ns;
  int64_t min_ns;
  int64_t max_ns;
} TypeTotal;

static TypeTotal *
total_for (GArray *totals, const Task *task)
{
  TypeTotal fresh = { .example = task, .min_ns = G_MAXINT64 };
  guint i = 0;

  while (i < totals->len
         && strcmp (g_array_index (totals, TypeTotal, i).example->kernel->op->type,
                    task->kernel->op->type)
                != 0)
    i++;
  if (i == totals->len)
    g_array_append_val (totals, fresh);
  return &g_array_index (totals, TypeTotal, i);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  int64_t left = ((const TypeTotal *)a)->total_ns;
  int64_t right = ((const TypeTotal *)b)->total_ns;

  return (left < right) - (left > right);
}

void
write_op_statistic (const Profile *profile, GString *out)
{
  g_autoptr (GArray) totals = g_array_new (FALSE, FALSE, sizeof (TypeTotal));
  int64_t all_ns = 0;

  SAMPLE_FOREACH (Task, task, profile->recording->tasks)
    if (task->kind == TASK_KERNEL)
      {
        TypeTotal *total = total_for (totals, task);
        int64_t duration_ns = task->end_ns - task->start_ns;

        total->count++;
        total->total_ns += duration_ns;
        total->min_ns = MIN (total->min_ns, duration_ns);
        total->max_ns = MAX (total->max_ns, duration_ns);
        all_ns += duration_ns;
      }
  g_array_sort (totals, compare_totals);

  put (out, "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),"
            "Max Time(us),Ratio(%%)\r\n");
  SAMPLE_FOREACH (TypeTotal, total, totals)
    put (out, "%d,%s,%s,%d,%t,%t,%t,%t,%f\r\n", profile->device, total->example->kernel->op->type,
         ascend_core (total->example)->name, total->count, total->total_ns, total->min_ns,
         total->total_ns / total->count, total->max_ns,
         100 * (double)total->total_ns / (double)all_ns);
}

void
write_step_trace_time (const Profile *profile, GString *out)
{
  put (out, "Device_id,Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,"
            "Stage,Bubble,Communication(Not Overlapped and Exclude Receive),Preparing\r\n");
  for (int step = 1; step <= profile->options->steps; step++)
    {
      int64_t columns_ns[N_STEP_COLUMNS];

      ascend_step_columns (msp_sample_step (profile->sample, profile->rank, step), columns_ns);
      put (out, "%d,%d", profile->device, step);
      for (int i = 0; i < N_STEP_COLUMNS; i++)
        put (out, ",%t", columns_ns[i]);
      put (out, "\r\n");
    }
}

/* Allocated, reserved and active. */
static void
put_memory_totals (GString *out, const Profile *profile, int64_t allocated_bytes)
{
  double allocated_mb = (double)allocated_bytes / (1 << 20);

  put (out, "%f,%f,%f,", allocated_mb, (double)profile->recording->reserved_bytes / (1 << 20),
       allocated_mb);
}

void
write_memory_record (const Profile *profile, GString *out)
{
  static const char *const components[] = { "PTA", "PTA+GE" };

  put (out, "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),"
            "Stream Ptr,Device Type\r\n");
  SAMPLE_FOREACH (MemoryChange, change, profile->recording->memory)
    for (size_t i = 0; i < G_N_ELEMENTS (components); i++)
      {
        put (out, "%s,%t\t,", components[i], profile_time (profile, change->time_ns));
        put_memory_totals (out, profile, change->total_bytes);
        put (out, "%d,NPU:%d\r\n", STREAM_POINTER, profile->device);
      }
}

void
write_operator_memory (const Profile *profile, GString *out)
{
  put (out, "Name,Size(KB),Allocation Time(us),Release Time(us),Active Release Time(us),"
            "Duration(us),Active Duration(us),Allocation Total Allocated(MB),"
            "Allocation Total Reserved(MB),Allocation Total Active(MB),Release Total Allocated(MB),"
            "Release Total Reserved(MB),Release Total Active(MB),Stream Ptr,Device Type\r\n");
  SAMPLE_FOREACH (Allocation, allocation, profile->recording->allocations)
    {
      int64_t end_ns = profile_time (profile, allocation->end_ns);
      int64_t life_ns = allocation->end_ns - allocation->start_ns;

      put (out, "%s,%f,%t\t,", allocation->name, (double)allocation->bytes / 1024,
           profile_time (profile, allocation->start_ns));
      if (allocation->is_leaked)
        put (out, ",,,,");
      else
        put (out, "%t\t,%t\t,%t\t,%t\t,", end_ns, end_ns, life_ns, life_ns);
      put_memory_totals (out, profile, allocation->total_at_start);
      if (allocation->is_leaked)
        put (out, ",,,");
      else
        put_memory_totals (out, profile, allocation->total_at_end);
      put (out, "%d,NPU:%d\r\n", STREAM_POINTER, profile->device);
    }
}
