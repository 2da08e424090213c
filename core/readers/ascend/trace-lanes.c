/* Processes and threads. Pids differ from run to run, so only their names tell what they hold. */
#include "core/readers/ascend/trace.h"

/* Outside the framework, a pid is `host pid << 10 | order << 5 | device`. */
enum {
  PID_HOST_SHIFT = 10,
  PID_DEVICE_MASK = 31,
};

MspTraceProcess *
msp_trace_process (MspTrace *self, const MspTraceEvent *event)
{
  gint64 pid = msp_trace_id (event->pid);
  gint32 row = msp_row_map_get (self->processes_by_pid, pid);

  if (row == MSP_NO_ROW)
    {
      MspTraceProcess process = { .pid = pid, .device = MSP_NULL_I32 };

      row = (gint32)self->processes->len;
      g_array_append_val (self->processes, process);
      msp_row_map_set (self->processes_by_pid, pid, row);
    }
  return &g_array_index (self->processes, MspTraceProcess, row);
}

gint32
msp_trace_lane (MspTrace *self, const MspTraceEvent *event)
{
  const MspTraceProcess *process = msp_trace_process (self, event);
  gint64 tid = msp_trace_id (event->tid);
  gint64 key = msp_pair_key (msp_row_map_get (self->processes_by_pid, process->pid), (gint32)tid);
  gint32 row = msp_row_map_get (self->lanes_by_id, key);

  if (row == MSP_NO_ROW)
    {
      MspTraceLane lane = { .pid = process->pid, .tid = tid, .sort_index = tid };

      row = (gint32)self->lanes->len;
      g_array_append_val (self->lanes, lane);
      msp_row_map_set (self->lanes_by_id, key, row);
    }
  return row;
}

static MspProcessKind
kind_of_process (MspSlice name)
{
  static const struct {
    const char *name;
    MspProcessKind kind;
  } kinds[] = {
    { "Python", MSP_PROCESS_FRAMEWORK },   { "MindSpore", MSP_PROCESS_FRAMEWORK },
    { "CANN", MSP_PROCESS_CANN },          { "Ascend Hardware", MSP_PROCESS_HARDWARE },
    { "HCCL", MSP_PROCESS_COMMUNICATION }, { "Communication", MSP_PROCESS_COMMUNICATION },
    { "Python GC", MSP_PROCESS_GC },       { "OS Runtime API", MSP_PROCESS_OS },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (msp_slice_is (name, kinds[i].name))
      return kinds[i].kind;
  return MSP_PROCESS_OTHER;
}

static void
name_process (MspTrace *self, const MspTraceEvent *event)
{
  MspTraceProcess *process = msp_trace_process (self, event);
  MspSlice name = msp_trace_arg (event, "name");
  MspSlice labels = msp_trace_arg (event, "labels");

  if (msp_slice_is (event->name, "process_name"))
    {
      process->name = msp_ascend_text (self->draft, name);
      process->kind = kind_of_process (name);
    }
  process->is_npu |= msp_slice_has_prefix (labels, "NPU");
  if (msp_slice_has_prefix (labels, "NPU "))
    process->device = msp_ascend_small_id (msp_parse_integer (
        (MspSlice){ labels.data + strlen ("NPU "), labels.length - strlen ("NPU ") }));
}

void
msp_trace_add_naming (MspTrace *self, const MspTraceEvent *event)
{
  if (!msp_slice_has_prefix (event->name, "thread_"))
    {
      name_process (self, event);
      return;
    }

  gint32 row = msp_trace_lane (self, event);
  MspTraceLane *lane = &g_array_index (self->lanes, MspTraceLane, row);
  if (msp_slice_is (event->name, "thread_name"))
    lane->name = msp_ascend_text (self->draft, msp_trace_arg (event, "name"));
  else if (msp_trace_integer_arg (event, "sort_index") != MSP_NULL_I64)
    lane->sort_index = msp_trace_integer_arg (event, "sort_index");
}

/* The pid is trusted only where the framework's own shows that it is built this way. */
static gboolean
has_packed_pid (const MspTrace *self, const MspTraceProcess *process)
{
  return process->pid >> PID_HOST_SHIFT > 0
         && msp_row_map_get (self->processes_by_pid, process->pid >> PID_HOST_SHIFT) != MSP_NO_ROW;
}

gint32
msp_trace_find_device (const MspTrace *self)
{
  for (guint i = 0; i < self->processes->len; i++)
    {
      const MspTraceProcess *process = &g_array_index (self->processes, MspTraceProcess, i);

      if (process->kind == MSP_PROCESS_HARDWARE && process->device != MSP_NULL_I32)
        return process->device;
      if (process->kind == MSP_PROCESS_HARDWARE && has_packed_pid (self, process))
        return (gint32)(process->pid & PID_DEVICE_MASK);
    }
  return MSP_NULL_I32;
}

gint32
msp_trace_device_of_process (const MspTraceProcess *process)
{
  gboolean is_on_device = process->is_npu || process->kind == MSP_PROCESS_HARDWARE
                          || process->kind == MSP_PROCESS_COMMUNICATION;

  if (process->device != MSP_NULL_I32 || !is_on_device)
    return process->device;
  return (gint32)(process->pid & PID_DEVICE_MASK);
}
