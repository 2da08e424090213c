#include "core/readers/mindspore/folder.h"

const MspFormat msp_mindspore_format = { "mindspore", "ascend", 10, msp_mindspore_settle_steps };
const MspFormat msp_mindspore_spare_format = { "mindspore", "ascend", 5,
                                               msp_mindspore_settle_steps };

/* The first part of @name between `_` and `_` or `.` that is a number; -1 if there is none. */
static gint64
rank_in_name (const char *name)
{
  for (const char *mark = strchr (name, '_'); mark != NULL; mark = strchr (mark + 1, '_'))
    {
      gsize length = strspn (mark + 1, "0123456789");

      if (length > 0 && length < 7 && (mark[1 + length] == '_' || mark[1 + length] == '.'))
        return g_ascii_strtoll (mark + 1, NULL, 10);
    }
  return -1;
}

MspFragment *
msp_mindspore_fragment (MspReading *reading, const MspFormat *format, MspTopic topics)
{
  MspFragment *fragment = msp_reading_fragment (reading, format, topics, MSP_NULL_I32);
  const char *name = reading->place->name;
  gint64 rank = rank_in_name (name);

  /* Before names had the platform in them, their number was the device's. */
  if (msp_name_matches (name, "ascend_*|gpu_*|cpu_*"))
    msp_fragment_set_rank (fragment, rank, MSP_RANK_FROM_JOB);
  if (rank >= 0)
    fragment->process = rank;
  if (g_str_has_prefix (name, "gpu_"))
    fragment->platform = "cuda";
  else if (g_str_has_prefix (name, "cpu_"))
    fragment->platform = "cpu";
  if (format != NULL)
    msp_draft_set_metadata (fragment->draft, "framework", "mindspore");
  return fragment;
}

MspTextId
msp_mindspore_op_type (MspDraft *draft, MspSlice name)
{
  g_autofree char *text = msp_slice_dup (name);
  char *slash = strrchr (text, '/');
  char *type = slash != NULL ? slash + 1 : text;
  char *number = g_strrstr (type, "-op");

  if (number == NULL)
    return MSP_NULL_TEXT;
  *number = '\0';
  return msp_draft_intern (draft, type);
}

void
msp_mindspore_add_step (MspDraft *draft, gint32 step, gint64 thread, gint64 start_ns, gint64 dur_ns)
{
  g_autofree char *name = g_strdup_printf ("Step %d", step);
  MspHostEventRow *mark = msp_draft_add_to_host_events (draft);

  mark->kind = MSP_HOST_STEP;
  mark->name = msp_draft_intern (draft, name);
  mark->step = step;
  mark->thread = thread;
  mark->start_ns = start_ns;
  mark->dur_ns = dur_ns;
}
