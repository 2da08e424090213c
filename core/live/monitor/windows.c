#include "core/live/monitor/windows.h"

#include "core/live/monitor/cut.h"
#include "core/live/monitor/profiles.h"
#include "core/readers/msmonitor/step-marks.h"
#include "core/report/fold.h"

#include <math.h>

/* A window far from all others is stray if it has under this share of all records so far, and fewer
 * than this many. */
#define STRAY_SHARE 0.1
#define STRAY_RECORDS 16
#define STRAY_GAP_NS (60 * MSP_NS_PER_S)

#define TOLERATED_LOSS_SHARE 0.01

/* One sender's part of a window. */
typedef struct {
  MspPile *pile;
  gint64 record_count; /* without those held over from earlier windows */
  gint64 lost_count;
} Share;

typedef struct {
  gint64 start_ns;
  gint64 record_count;
  GArray *shares; /* by the sender's index */
} Bucket;

struct MspWindowQueue {
  MspFollowedJob *job;
  MspPileStore *store;
  GTree *buckets;
  Bucket *recent;
  gint64 closed_ns; /* the end of the last window; null before that */
  gboolean was_empty;
  MspModel *next_model; /* holds the baseline; may be NULL */
};

void
msp_live_window_free (MspLiveWindow *self)
{
  g_clear_pointer (&self->model, msp_model_free);
  g_array_unref (self->ranks);
  g_array_unref (self->silent_ranks);
  g_free (self);
}

static void
bucket_free (gpointer data)
{
  Bucket *self = data;

  for (guint i = 0; i < self->shares->len; i++)
    g_clear_pointer (&g_array_index (self->shares, Share, i).pile, msp_pile_free);
  g_array_unref (self->shares);
  g_free (self);
}

static int
compare_starts (gconstpointer left, gconstpointer right, G_GNUC_UNUSED gpointer data)
{
  return (*(const gint64 *)left > *(const gint64 *)right)
         - (*(const gint64 *)left < *(const gint64 *)right);
}

/* The budget is shared by the waiting records, the window's model and the next one's baseline. */
static guint64
budget_part_bytes (const MspWindowQueue *self)
{
  return self->job->options.memory_budget_bytes / 3;
}

MspWindowQueue *
msp_window_queue_new (MspFollowedJob *job)
{
  MspWindowQueue *self = g_new0 (MspWindowQueue, 1);

  self->job = job;
  self->store = msp_pile_store_new (budget_part_bytes (self));
  self->buckets = g_tree_new_full (compare_starts, NULL, NULL, bucket_free);
  self->closed_ns = MSP_NULL_I64;
  return self;
}

void
msp_window_queue_free (MspWindowQueue *self)
{
  g_tree_unref (self->buckets);
  msp_pile_store_free (self->store);
  g_clear_pointer (&self->next_model, msp_model_free);
  g_free (self);
}

/* In the window of @time_ns, or the first that is open. Sets @self->recent to that window. */
static Share *
find_share (MspWindowQueue *self, const MspSender *sender, gint64 time_ns)
{
  gint64 window_ns = self->job->options.window_ns;
  Bucket *bucket = self->recent;

  time_ns = MAX (time_ns, self->closed_ns);
  if (bucket == NULL || time_ns < bucket->start_ns || time_ns >= bucket->start_ns + window_ns)
    {
      gint64 start_ns = time_ns - time_ns % window_ns;

      bucket = g_tree_lookup (self->buckets, &start_ns);
      if (bucket == NULL)
        {
          bucket = g_new (Bucket, 1);
          *bucket = (Bucket){ start_ns, 0, g_array_new (FALSE, TRUE, sizeof (Share)) };
          g_tree_insert (self->buckets, &bucket->start_ns, bucket);
        }
      self->recent = bucket;
    }
  if (sender->index >= bucket->shares->len)
    g_array_set_size (bucket->shares, sender->index + 1);

  Share *share = &g_array_index (bucket->shares, Share, sender->index);

  if (share->pile == NULL)
    share->pile = msp_pile_new (self->store);
  return share;
}

/* A record can only be sent once it has ended, so a long one is taken as long as its step waits. */
static gboolean
is_late (const MspWindowQueue *self, const MspSender *sender, const MspPiled *item)
{
  gint64 start_ns = item->record.start_ns;

  if (start_ns >= self->closed_ns)
    return FALSE;
  if (start_ns + item->record.dur_ns >= self->closed_ns)
    return !item->is_step_mark && (sender->cut_ns == MSP_NULL_I64 || start_ns < sender->cut_ns);
  return !sender->is_holding || sender->is_silent || start_ns < sender->cut_ns;
}

void
msp_window_queue_add (MspWindowQueue *self, MspSender *sender, const MspMonitorRecord *record)
{
  MspPiled item = { *record, MSP_NULL_I64 };

  item.is_step_mark =
      record->kind == MSP_RECORD_MARKER && record->device == MSP_NULL_I32
      && msp_step_mark_parse (record->name, self->job->options.step_word, &item.step);
  if (is_late (self, sender, &item))
    {
      sender->late_count++;
      msp_followed_job_lose (self->job, MSP_LOSS_LATE, 1, sender->name);
      find_share (self, sender, self->closed_ns)->lost_count++;
      return;
    }

  /* A step is analysed in the window in which it ends. */
  gint64 time_ns = record->start_ns + (item.is_step_mark ? record->dur_ns : 0);
  Share *share = find_share (self, sender, time_ns);

  if (item.is_step_mark)
    sender->last_mark_ns = time_ns;
  msp_pile_add (share->pile, &item);
  share->record_count++;
  self->recent->record_count++;
}

void
msp_window_queue_add_gap (MspWindowQueue *self, MspSender *sender, gint64 time_ns, gint64 count)
{
  find_share (self, sender, time_ns)->lost_count += count;
}

static Bucket *
first_bucket (const MspWindowQueue *self)
{
  GTreeNode *node = g_tree_node_first (self->buckets);

  return node != NULL ? g_tree_node_value (node) : NULL;
}

gint64
msp_window_queue_due_ns (const MspWindowQueue *self)
{
  const Bucket *bucket = first_bucket (self);
  const MspFollowOptions *options = &self->job->options;

  return bucket != NULL ? bucket->start_ns + options->window_ns + options->lateness_ns : G_MAXINT64;
}

static gint64
far_ns (const MspWindowQueue *self)
{
  return STRAY_GAP_NS + self->job->options.lateness_ns + 2 * self->job->options.window_ns;
}

/* @bucket has left the tree. */
static gboolean
is_stray (const MspWindowQueue *self, const Bucket *bucket)
{
  const Bucket *next = first_bucket (self);

  return bucket->record_count < STRAY_RECORDS
         && (double)bucket->record_count < STRAY_SHARE * (double)self->job->record_count
         && (self->closed_ns == MSP_NULL_I64 || bucket->start_ns - self->closed_ns > far_ns (self))
         && (next == NULL || next->start_ns - bucket->start_ns > far_ns (self));
}

/* Passes the records of @bucket through a cut for each sender. */
static gboolean
cut_shares (MspWindowQueue *self, Bucket *bucket, const MspCutContext *context,
            MspWindowProfiles *profiles, GError **error)
{
  g_autoptr (GPtrArray) cuts = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_cut_free);

  for (guint i = 0; i < bucket->shares->len; i++)
    if (g_array_index (bucket->shares, Share, i).pile != NULL)
      g_ptr_array_add (cuts, msp_cut_new (context, self->job->senders->pdata[i],
                                          g_array_index (bucket->shares, Share, i).pile));
  msp_cuts_agree (cuts);

  for (guint i = 0; i < cuts->len; i++)
    {
      MspCut *cut = cuts->pdata[i];
      MspSender *sender = msp_cut_sender (cut);
      const Share *share = &g_array_index (bucket->shares, Share, sender->index);
      gboolean is_incomplete =
          (double)share->lost_count > TOLERATED_LOSS_SHARE * (double)share->record_count;
      g_autoptr (MspPile) rest = msp_pile_new (self->store);

      for (guint lane = 0; lane < sender->lanes->len; lane++)
        {
          g_autoptr (MspDraft) draft = msp_cut_make_draft (cut, lane);

          if (draft != NULL
              && !msp_window_profiles_add (profiles, sender, lane, draft, is_incomplete, error))
            return FALSE;
        }
      if (msp_cut_finish (cut, rest))
        msp_pile_take (find_share (self, sender, context->end_ns)->pile, rest);
    }
  return msp_pile_store_check (self->store, error);
}

static void
find_silent_senders (MspWindowQueue *self, const Bucket *bucket, MspLiveWindow *window)
{
  for (guint i = 0; i < self->job->senders->len; i++)
    {
      MspSender *sender = self->job->senders->pdata[i];

      sender->is_silent = sender->cut_ns != MSP_NULL_I64
                          && (i >= bucket->shares->len
                              || g_array_index (bucket->shares, Share, i).record_count == 0);
      sender->silent_count += sender->is_silent && bucket->record_count > 0;
      if (sender->is_silent)
        g_array_append_val (window->silent_ranks, sender->rank);
    }
  msp_ids_normalize (window->silent_ranks);
}

static MspLiveWindow *
seal (MspWindowQueue *self, Bucket *bucket, gint64 now_ns, GError **error)
{
  g_autoptr (MspLiveWindow) window = g_new0 (MspLiveWindow, 1);
  const Bucket *next = first_bucket (self);
  gint64 end_ns = bucket->start_ns + self->job->options.window_ns;
  gboolean is_ending = now_ns == G_MAXINT64;
  MspCutContext context = {
    self->job,
    bucket->start_ns,
    end_ns,
    .latest_end_ns = is_ending ? G_MAXINT64 : now_ns + far_ns (self),
    .is_last = is_ending && (next == NULL || next->start_ns - end_ns > far_ns (self)),
  };
  MspWindowProfiles profiles = { self->job, window, &self->next_model, budget_part_bytes (self) };

  *window = (MspLiveWindow){
    bucket->start_ns,
    end_ns,
    bucket->record_count,
    .ranks = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .silent_ranks = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .step_ns = NAN,
  };
  self->closed_ns = end_ns;
  find_silent_senders (self, bucket, window);
  if (!cut_shares (self, bucket, &context, &profiles, error)
      || !msp_window_profiles_finish (&profiles, error))
    return NULL;

  /* Of a silence, only the beginning is told. */
  gboolean is_empty = window->record_count == 0 && window->model == NULL;
  gboolean is_news = !is_empty || (!self->was_empty && !is_ending);

  self->was_empty = is_empty;
  return is_news ? g_steal_pointer (&window) : NULL;
}

MspLiveWindow *
msp_window_queue_close (MspWindowQueue *self, gint64 now_ns, GError **error)
{
  Bucket *bucket = first_bucket (self);
  MspLiveWindow *window = NULL;

  g_tree_steal (self->buckets, &bucket->start_ns);
  self->recent = NULL;
  if (is_stray (self, bucket))
    msp_followed_job_lose (self->job, MSP_LOSS_STRAY, bucket->record_count, NULL);
  else
    window = seal (self, bucket, now_ns, error);
  bucket_free (bucket);
  return window;
}
