#include "sdk/sample/write/markers.h"

#include "sdk/sample/write/ascend.h"

/* Ascend's files identify a task by its start, so a range opens just ahead of its work. */
enum {
  LEAD_NS = 100
};

static const char *
pass_name (const HostEvent *event)
{
  if (event->kind == HOST_MODULE && g_str_equal (event->name, "Transformer"))
    return "forward_step";
  if (event->kind == HOST_FRAME && g_str_has_suffix (event->name, "): backward"))
    return "backward_step";
  return NULL;
}

static void
add_pass (const Recording *recording, const HostEvent *event, guint *next_task, GArray *markers)
{
  Marker marker = { "", true, event->thread, event->start_ns, event->end_ns, COMPUTE_STREAM };

  g_strlcpy (marker.message, pass_name (event), sizeof marker.message);
  for (; *next_task < recording->tasks->len; (*next_task)++)
    {
      const Task *task = &g_array_index (recording->tasks, Task, *next_task);
      int64_t called_ns = recording_event (recording, task->operator_event)->start_ns;

      if (called_ns >= event->end_ns)
        break;
      if (called_ns < event->start_ns || task->kind != TASK_KERNEL)
        continue;
      if (marker.device_start_ns == 0)
        marker.device_start_ns = task->start_ns - LEAD_NS;
      marker.device_end_ns = task->end_ns;
    }
  g_array_append_val (markers, marker);
}

static void
add_operation (const Recording *recording, const Task *task, GArray *markers)
{
  const HostEvent *call = recording_event (recording, task->operator_event);
  Marker marker = { "",
                    false,
                    call->thread,
                    call->start_ns,
                    call->end_ns,
                    task->stream,
                    task->start_ns - LEAD_NS,
                    task->end_ns };

  g_snprintf (marker.message, sizeof marker.message,
              "{\"opName\": \"%s\",\"groupName\": \"%s\",\"dataType\": \"bfp16\","
              "\"count\": \"%" G_GINT64_FORMAT "\",\"streamId\": \"%d\"}",
              call->name, group_of (task)->name, task->bytes / 2, task->stream);
  g_array_append_val (markers, marker);
}

GArray *
list_markers (const Profile *profile)
{
  GArray *markers = g_array_new (FALSE, FALSE, sizeof (Marker));
  guint next_task = 0;

  if (!profile->options->mstx)
    return markers;
  SAMPLE_FOREACH (HostEvent, event, profile->recording->host_events)
    if (pass_name (event) != NULL)
      add_pass (profile->recording, event, &next_task, markers);
  SAMPLE_FOREACH (Task, task, profile->recording->tasks)
    if (task_communicates (task))
      add_operation (profile->recording, task, markers);
  return markers;
}
