#include "sdk/sample/write/ascend.h"

#include <math.h>

/* The cores run for this share of a task; the rest is its start and end. */
static const double BUSY_SHARE = 0.97;
static const double ICACHE_MISS_RATE = 0.002;

static const CoreTraits cores[] = {
  [CORE_CUBE] = { "AI_CORE",
                  "AI_CORE",
                  "KERNEL_AICORE",
                  CUBE_CORES,
                  0,
                  { 0.89, 0.31, 0.62, 0.77, 0.09 } },
  [CORE_VECTOR] = { "AI_VECTOR_CORE",
                    "AI_CORE",
                    "KERNEL_AIVEC",
                    VECTOR_CORES,
                    0,
                    { 0 },
                    { 0.27, 0.06, 0.91, 0.38 } },
  [CORE_MIXED] = { "MIX_AIC",
                   "MIX_AIC",
                   "MIX_AIC",
                   CUBE_CORES,
                   VECTOR_CORES,
                   { 0.48, 0.52, 0.29, 0.84, 0.71 },
                   { 0.55, 0.32, 0.41, 0.27 } },
  [CORE_CPU] = { "AI_CPU", "AI_CPU", "KERNEL_AICPU", 1 },
};

#define PIPE(name)                                                                                 \
  { name "_time(us)", name "_time" }, { name "_ratio", name "_ratio" }
#define PLAIN(name)                                                                                \
  {                                                                                                \
    name, name                                                                                     \
  }

const CounterName ascend_counter_names[N_COUNTERS] = {
  { "aicore_time(us)", "aic_total_time" },
  PLAIN ("aic_total_cycles"),
  PIPE ("aic_mac"),
  PIPE ("aic_scalar"),
  PIPE ("aic_mte1"),
  PIPE ("aic_mte2"),
  PIPE ("aic_fixpipe"),
  PLAIN ("aic_icache_miss_rate"),
  { "aiv_time(us)", "aiv_total_time" },
  PLAIN ("aiv_total_cycles"),
  PIPE ("aiv_vec"),
  PIPE ("aiv_scalar"),
  PIPE ("aiv_mte2"),
  PIPE ("aiv_mte3"),
  PLAIN ("aiv_icache_miss_rate"),
};

const CoreTraits *
ascend_core (const Task *kernel_task)
{
  return &cores[kernel_task->kernel->op->core];
}

static double *
fill_unit (double *values, const Task *task, int blocks, const double *ratios, size_t n_ratios)
{
  bool is_used = ratios[0] > 0;
  double busy_ns = is_used ? round (BUSY_SHARE * (double)(task->end_ns - task->start_ns)) : 0;

  *values++ = busy_ns / 1000;
  *values++ = round (busy_ns / 1000 * task->mhz * blocks);
  for (size_t i = 0; i < n_ratios; i++)
    {
      *values++ = round (busy_ns * ratios[i]) / 1000;
      *values++ = ratios[i];
    }
  *values++ = is_used ? ICACHE_MISS_RATE : 0;
  return values;
}

void
ascend_counters (const Task *kernel_task, double values[N_COUNTERS])
{
  const CoreTraits *core = ascend_core (kernel_task);
  double *rest = fill_unit (values, kernel_task, CUBE_CORES, core->cube_ratios,
                            G_N_ELEMENTS (core->cube_ratios));

  fill_unit (rest, kernel_task, VECTOR_CORES, core->vector_ratios,
             G_N_ELEMENTS (core->vector_ratios));
}

PlaneTaskNames
ascend_plane_task_names (const PlaneTask *task)
{
  static const char *const links[] = { "INVALID_TYPE", "ON_CHIP", "HCCS", "ROCE" };
  static const PlaneTaskNames kinds[] = {
    [PLANE_NOTIFY_RECORD] = { "Notify_Record", "Write Value", "SDMA" },
    [PLANE_NOTIFY_WAIT] = { "Notify_Wait", "Notify Wait", "LOCAL" },
    [PLANE_COMPLETION_WAIT] = { "Notify_Wait", "Notify Wait", "LOCAL" },
    [PLANE_MEMCPY] = { "Memcpy", "SDMA", "SDMA" },
    [PLANE_REDUCE] = { "Reduce_Inline", "SDMA", "SDMA" },
    [PLANE_RDMA_NOTIFY] = { "RDMASend", "Write Value", "RDMA" },
    [PLANE_RDMA_PAYLOAD] = { "RDMASend", "Write Value", "RDMA" },
  };
  PlaneTaskNames names = kinds[task->kind];

  names.link = links[task->link];
  names.data_type = task->kind == PLANE_REDUCE ? "BFP16" : "INVALID_TYPE";
  return names;
}

int64_t
ascend_notify_id (const PlaneTask *task)
{
  return task->transit_ns > 0 ? 0 : 4 * ((int64_t)task->peer + 1);
}

const char *
ascend_algorithm (const Task *op)
{
  return op->meeting->channel->n_hosts > 1 ? "MESH-HD" : "MESH-RING";
}

void
ascend_step_columns (const MspSampleStep *step, int64_t columns_ns[N_STEP_COLUMNS])
{
  int64_t uncovered_ns = step->communication_ns - step->overlapped_ns;

  *columns_ns++ = step->computing_ns;
  *columns_ns++ = uncovered_ns;
  *columns_ns++ = step->overlapped_ns;
  *columns_ns++ = step->communication_ns;
  *columns_ns++ = step->free_ns;
  *columns_ns++ = step->computing_ns + uncovered_ns + step->free_ns - step->bubble_ns;
  *columns_ns++ = step->bubble_ns;
  *columns_ns++ = MAX (uncovered_ns - step->bubble_ns, 0);
  *columns_ns = step->preparing_ns;
}

void
ascend_put_input_dims (GString *out, const Kernel *kernel)
{
  for (const char *c = kernel->input_shapes; *c != '\0'; c++)
    g_string_append_c (out, *c == ';' ? '\n' : *c);
}

void
ascend_put_input_types (GString *out, const Kernel *kernel)
{
  put_repeated (out, "c10::BFloat16", "\n", kernel->n_inputs);
}

Traffic *
ascend_traffic (const Recording *recording)
{
  Traffic *traffic = g_new0 (Traffic, recording->steps->len);

  SAMPLE_FOREACH (Task, task, recording->tasks)
    {
      const StepSpan *step = &g_array_index (recording->steps, StepSpan, task->step - 1);
      double seconds = (double)(step->end_ns - step->start_ns) / 1e9;

      if (task->kind != TASK_KERNEL)
        continue;
      traffic[task->step - 1].read_bytes_per_s += (double)task->kernel->input_bytes / seconds;
      traffic[task->step - 1].write_bytes_per_s += (double)task->kernel->output_bytes / seconds;
    }
  return traffic;
}
