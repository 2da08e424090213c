#include "scene.h"

#include "tests/support/support.h"

#include <math.h>

#define EPOCH_US 1700000000000000

enum {
  PID_PYTHON = 10,
  PID_CANN,
  PID_HARDWARE,
  PID_HCCL,
  PID_GC,
  PID_OS,
  PID_CPU,
  PID_RESOURCE
};
enum {
  LANE_GROUP,
  LANE_PLANE
};

struct Scene {
  GString *trace;
  GString *kernels;
  GString *variables;
  const char *cann_version;
  const char *stack;
  const char *resource;
  int step_count;
  int thread;
  int last_id;
};

static char *
format_time (double time_us)
{
  gint64 time_ns = llround (time_us * 1e3);

  return g_strdup_printf ("%" G_GINT64_FORMAT ".%03d", EPOCH_US + time_ns / 1000,
                          (int)(time_ns % 1000));
}

static int
step_at (const Scene *self, double time_us)
{
  return MAX (1, MIN ((int)(time_us / SCENE_STEP_US) + 1, self->step_count));
}

static void
add_name (Scene *self, const char *what, int pid, int tid, const char *name)
{
  g_string_append_printf (
      self->trace,
      "%s{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}}",
      self->trace->len > 0 ? "," : "", what, pid, tid, name);
}

/* The caller appends the other members and the closing brace. */
static void
open_event (Scene *self, const char *name, int pid, int tid, double start_us)
{
  g_autofree char *start = format_time (start_us);

  g_string_append_printf (self->trace, ",{\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":\"%s\",",
                          name, pid, tid, start);
}

static void
open_slice (Scene *self, const char *name, int pid, int tid, double start_us, double dur_us)
{
  open_event (self, name, pid, tid, start_us);
  g_string_append_printf (self->trace, "\"ph\":\"X\",\"dur\":%.3f,", dur_us);
}

Scene *
scene_new (int step_count)
{
  Scene *self = g_new0 (Scene, 1);

  self->trace = g_string_new (NULL);
  self->variables = g_string_new (NULL);
  self->kernels = g_string_new ("Step Id,Task ID,Stream ID,Name,Type,Accelerator Core,"
                                "Start Time(us),Duration(us),Input Data Types\n");
  self->cann_version = "8.0.0";
  self->stack = "";
  self->step_count = step_count;
  self->thread = SCENE_MAIN_THREAD;
  add_name (self, "process_name", PID_PYTHON, 0, "Python");
  add_name (self, "process_name", PID_CANN, 0, "CANN");
  add_name (self, "process_name", PID_HARDWARE, 0, "Ascend Hardware");
  add_name (self, "process_name", PID_HCCL, 0, "HCCL");
  add_name (self, "process_name", PID_GC, 0, "Python GC");
  add_name (self, "process_name", PID_OS, 0, "OS Runtime API");
  add_name (self, "process_name", PID_CPU, 0, "CPU Usage");
  add_name (self, "thread_name", PID_HCCL, LANE_GROUP, "Group 0 Communication");
  add_name (self, "thread_name", PID_HCCL, LANE_PLANE, "Plane 0");

  for (int i = 0; i < step_count; i++)
    {
      g_autofree char *mark = g_strdup_printf ("ProfilerStep#%d", i + 1);

      scene_add_op (self, mark, i * SCENE_STEP_US, SCENE_STEP_US);
      scene_add_launch (self, "aten::zero_", (SceneKernel){ "Zero", i * SCENE_STEP_US + 30, 1 });
    }
  return self;
}

void
scene_free (Scene *self)
{
  g_string_free (self->trace, TRUE);
  g_string_free (self->kernels, TRUE);
  g_string_free (self->variables, TRUE);
  g_free (self);
}

void
scene_set_cann_version (Scene *self, const char *version)
{
  self->cann_version = version;
}

void
scene_set_variable (Scene *self, const char *name, const char *value)
{
  g_string_append_printf (self->variables, "%s\"%s\":\"%s\"", self->variables->len > 0 ? "," : "",
                          name, value);
}

void
scene_set_stack (Scene *self, const char *stack)
{
  self->stack = stack;
}

void
scene_set_thread (Scene *self, int thread)
{
  self->thread = thread;
}

void
scene_add_op (Scene *self, const char *name, double start_us, double dur_us)
{
  open_slice (self, name, PID_PYTHON, self->thread, start_us, dur_us);
  g_string_append_printf (self->trace, "\"cat\":\"cpu_op\",\"args\":{\"Call stack\":\"%s\"}}",
                          self->stack);
}

void
scene_add_frame (Scene *self, const char *name, double start_us, double dur_us)
{
  open_slice (self, name, PID_PYTHON, self->thread, start_us, dur_us);
  g_string_append (self->trace, "\"cat\":\"python_function\",\"args\":{}}");
}

void
scene_add_runtime_call (Scene *self, const char *name, double start_us, double dur_us)
{
  open_slice (self, name, PID_CANN, self->thread, start_us, dur_us);
  g_string_append_printf (self->trace, "\"args\":{\"level\":\"acl\",\"connection_id\":%d}}",
                          ++self->last_id);
}

void
scene_add_collection (Scene *self, double start_us, double dur_us)
{
  open_slice (self, "GC", PID_GC, self->thread, start_us, dur_us);
  g_string_append (self->trace, "\"cat\":\"GC\",\"args\":{}}");
}

void
scene_add_system_call (Scene *self, const char *name, double start_us, double dur_us)
{
  open_slice (self, name, PID_OS, self->thread, start_us, dur_us);
  g_string_append (self->trace, "\"args\":{}}");
}

void
scene_add_cpu_usage (Scene *self, int core, double time_us, double percent)
{
  g_autofree char *name = g_strdup_printf ("CPU %d", core);

  open_event (self, name, PID_CPU, 0, time_us);
  g_string_append_printf (self->trace, "\"ph\":\"C\",\"args\":{\"Usage(%%)\":%.1f}}", percent);
}

void
scene_add_sample (Scene *self, const char *resource, const char *measure, double time_us,
                  double value)
{
  if (self->resource == NULL)
    add_name (self, "process_name", PID_RESOURCE, 0, resource);
  self->resource = resource;
  open_event (self, resource, PID_RESOURCE, 0, time_us);
  g_string_append_printf (self->trace, "\"ph\":\"C\",\"args\":{\"%s\":%.1f}}", measure, value);
}

void
scene_add_control_task (Scene *self, const char *type, double start_us, double dur_us)
{
  open_slice (self, type, PID_HARDWARE, 0, start_us, dur_us);
  g_string_append_printf (self->trace, "\"args\":{\"Task Type\":\"%s\",\"Task Id\":%d}}", type,
                          ++self->last_id);
}

void
scene_add_kernel (Scene *self, SceneKernel kernel)
{
  g_autofree char *start = format_time (kernel.start_us);
  const char *core = kernel.core != NULL ? kernel.core : "AI_VECTOR_CORE";
  int task = ++self->last_id;

  open_slice (self, kernel.type, PID_HARDWARE, kernel.stream, kernel.start_us, kernel.dur_us);
  g_string_append_printf (self->trace,
                          "\"args\":{\"Task Type\":\"%s\",\"Physic Stream Id\":%d,\"Task Id\":%d,"
                          "\"connection_id\":%d}}",
                          core, kernel.stream, task, task);
  g_string_append_printf (self->kernels, "%d,%d,%d,%s,%s,%s,%s,%.3f,%s\n",
                          step_at (self, kernel.start_us), task, kernel.stream, kernel.type,
                          kernel.type, core, start, kernel.dur_us,
                          kernel.input_types != NULL ? kernel.input_types : "FLOAT");
}

void
scene_add_launch (Scene *self, const char *op_name, SceneKernel kernel)
{
  int flow = ++self->last_id;

  scene_add_op (self, op_name, kernel.start_us - 20, 10);
  scene_add_kernel (self, kernel);
  open_event (self, "torch_to_npu", PID_PYTHON, self->thread, kernel.start_us - 20);
  g_string_append_printf (self->trace, "\"ph\":\"s\",\"cat\":\"async_npu\",\"id\":%d}", flow);
  open_event (self, "torch_to_npu", PID_HARDWARE, kernel.stream, kernel.start_us);
  g_string_append_printf (self->trace, "\"ph\":\"f\",\"cat\":\"async_npu\",\"id\":%d}", flow);
}

void
scene_add_queued_kernel (Scene *self, double launch_us, SceneKernel kernel)
{
  open_slice (self, "Node@launch", PID_CANN, self->thread, launch_us, 5);
  g_string_append_printf (self->trace, "\"args\":{\"level\":\"node\",\"connection_id\":%d}}",
                          self->last_id + 1);
  scene_add_kernel (self, kernel);
}

void
scene_add_collective (Scene *self, double start_us, double dur_us)
{
  g_autofree char *start = format_time (start_us);
  g_autofree char *name = g_strdup_printf ("hcom_allReduce__1_%d_1", ++self->last_id);

  open_slice (self, name, PID_HCCL, LANE_GROUP, start_us, dur_us);
  g_string_append_printf (self->trace, "\"args\":{\"connection_id\":%d}}", self->last_id);
  g_string_append_printf (self->kernels, "%d,N/A,N/A,%s,hcom_allReduce_,HCCL,%s,%.3f,N/A\n",
                          step_at (self, start_us), name, start, dur_us);
}

void
scene_add_transfer (Scene *self, double start_us, double dur_us, int size_bytes, const char *link)
{
  open_slice (self, "Memcpy", PID_HCCL, LANE_PLANE, start_us, dur_us);
  g_string_append_printf (self->trace,
                          "\"args\":{\"src rank\":0,\"dst rank\":1,\"transport type\":\"SDMA\","
                          "\"size(Byte)\":%d,\"link type\":\"%s\"}}",
                          size_bytes, link);
}

MspTestRun *
scene_advise (const Scene *self, const char *setting)
{
  return scene_advise_with (self, setting != NULL ? "--set" : NULL, setting);
}

MspTestRun *
scene_advise_with (const Scene *self, const char *option, const char *value)
{
  g_autofree char *dir = g_build_filename (msp_test_scratch_dir (), "scene_ascend_pt", NULL);
  g_autofree char *trace = g_strdup_printf ("[%s]", self->trace->str);
  g_autofree char *metadata = g_strdup_printf ("{\"ENV_VARIABLES\":{%s}}", self->variables->str);
  g_autofree char *info =
      g_strdup_printf ("{\"rank_id\":0,\"cann_version\":\"%s\"}", self->cann_version);

  g_free (msp_test_write_file (dir, "ASCEND_PROFILER_OUTPUT/trace_view.json", trace));
  g_free (
      msp_test_write_file (dir, "ASCEND_PROFILER_OUTPUT/kernel_details.csv", self->kernels->str));
  g_free (msp_test_write_file (dir, "profiler_metadata.json", metadata));
  g_free (msp_test_write_file (dir, "profiler_info_0.json", info));
  return msp_test_run ("--plugins", "advisor", "--format", "json", dir, option, value, NULL);
}
