#include "core/live/monitor/job.h"

#define MAX_DEVICES 64

const char *
msp_loss_name (MspLoss loss)
{
  static const char *const names[MSP_N_LOSSES] = {
    "late_records", "stray_records", "bad_lines", "dropped_records", "lost_clients", "lost_files",
  };

  return names[loss];
}

static void
sender_free (gpointer data)
{
  MspSender *self = data;

  g_free (self->name);
  g_free (self->groups);
  g_array_unref (self->lanes);
  g_free (self);
}

MspFollowedJob *
msp_followed_job_new (const MspFollowOptions *options)
{
  MspFollowedJob *self = g_new0 (MspFollowedJob, 1);

  self->options = *options;
  self->senders = g_ptr_array_new_with_free_func (sender_free);
  self->senders_by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->diagnostics = msp_diagnostics_new ();
  return self;
}

void
msp_followed_job_free (MspFollowedJob *self)
{
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    g_free (self->first_losses[loss]);
  g_ptr_array_unref (self->senders);
  g_hash_table_unref (self->senders_by_name);
  msp_diagnostics_free (self->diagnostics);
  g_free (self);
}

static char *
key_of (gint32 rank, const char *name)
{
  return rank != MSP_NULL_I32 ? g_strdup_printf ("%d", rank) : g_strconcat ("?", name, NULL);
}

MspSender *
msp_followed_job_sender (MspFollowedJob *self, gint32 rank, const char *name)
{
  g_autofree char *key = key_of (rank, name);
  MspSender *sender = g_hash_table_lookup (self->senders_by_name, key);
  MspLane lane = { MSP_NULL_I32 };

  if (sender != NULL)
    return sender;

  sender = g_new0 (MspSender, 1);
  sender->index = self->senders->len;
  sender->rank = rank;
  sender->name = g_utf8_make_valid (name, -1);
  sender->lanes = g_array_new (FALSE, FALSE, sizeof lane);
  sender->cut_ns = sender->last_mark_ns = MSP_NULL_I64;
  g_array_append_val (sender->lanes, lane);
  g_ptr_array_add (self->senders, sender);
  g_hash_table_insert (self->senders_by_name, g_steal_pointer (&key), sender);
  return sender;
}

gboolean
msp_followed_job_give_rank (MspFollowedJob *self, MspSender *sender, gint32 rank)
{
  g_autofree char *key = key_of (rank, "");

  if (sender->rank != MSP_NULL_I32 || g_hash_table_contains (self->senders_by_name, key))
    return FALSE;
  sender->rank = rank;
  g_hash_table_insert (self->senders_by_name, g_steal_pointer (&key), sender);
  return TRUE;
}

void
msp_followed_job_lose (MspFollowedJob *self, MspLoss loss, gint64 count, const char *place)
{
  self->losses[loss] += count;
  if (self->first_losses[loss] == NULL && count > 0)
    self->first_losses[loss] = g_strdup (place);
}

void
msp_followed_job_note (MspFollowedJob *self, MspDiagnosticLevel level, const char *code,
                       const char *file, const MspField *fields, guint32 n_fields)
{
  if (msp_diagnostics_find (self->diagnostics, code) == NULL)
    msp_diagnostics_add (self->diagnostics, level, code, file, fields, n_fields);
}

/* Unsigned, so that those without a rank come last. */
static int
compare_senders (gconstpointer left, gconstpointer right)
{
  const MspSender *a = *(MspSender *const *)left;
  const MspSender *b = *(MspSender *const *)right;

  if (a->rank != b->rank)
    return (guint32)a->rank < (guint32)b->rank ? -1 : 1;
  return strcmp (a->name, b->name);
}

GPtrArray *
msp_followed_job_list (const MspFollowedJob *self)
{
  GPtrArray *senders = g_ptr_array_new ();

  g_ptr_array_extend (senders, self->senders, NULL, NULL);
  g_ptr_array_sort (senders, compare_senders);
  return senders;
}

gboolean
msp_followed_job_has_peers (const MspFollowedJob *self)
{
  guint device_count = 0;

  for (guint i = 0; i < self->senders->len; i++)
    {
      const MspSender *sender = self->senders->pdata[i];

      if (sender->rank > 0)
        return TRUE;
      device_count += sender->record_counts[MSP_RECORD_KERNEL] > 0 ? sender->lanes->len : 0;
    }
  return device_count > 1;
}

gboolean
msp_sender_add_device (MspSender *self, gint32 device)
{
  MspLane *lanes = (MspLane *)(gpointer)self->lanes->data;

  if (lanes[0].device == MSP_NULL_I32)
    lanes[0].device = device;
  for (guint i = 0; i < self->lanes->len; i++)
    if (lanes[i].device == device)
      return TRUE;
  if (self->lanes->len == MAX_DEVICES)
    return FALSE;
  g_array_append_vals (self->lanes, &(MspLane){ device }, 1);
  return TRUE;
}

gint32
msp_sender_profile_rank (const MspSender *self)
{
  return self->lanes->len == 1 ? self->rank : MSP_NULL_I32;
}

gint64
msp_sender_record_count (const MspSender *self)
{
  gint64 count = 0;

  for (MspRecordKind kind = 0; kind < MSP_N_ACTIVITY_KINDS; kind++)
    count += self->record_counts[kind];
  return count;
}

char *
msp_time_to_text (gint64 time_ns)
{
  g_autoptr (GDateTime) whole = g_date_time_new_from_unix_utc (time_ns / MSP_NS_PER_S);
  g_autofree char *text = g_date_time_format (whole, "%Y-%m-%dT%H:%M:%S");
  int fraction_ms = (int)(time_ns % MSP_NS_PER_S / 1000000);

  return fraction_ms > 0 ? g_strdup_printf ("%s.%03dZ", text, fraction_ms)
                         : g_strconcat (text, "Z", NULL);
}
