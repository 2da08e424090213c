#include "tests/monitor/rig.h"

void
rig_clear (Rig *self)
{
  msp_sources_free (self->sources);
  msp_inlet_clear (&self->inlet);
  msp_window_queue_free (self->windows);
  msp_followed_job_free (self->job);
}

void
rig_open (Rig *self, const char *path, gboolean follows, gint64 window_ms, gint64 lateness_ms)
{
  g_autoptr (GError) error = NULL;

  self->job = msp_followed_job_new (
      &(MspFollowOptions){ window_ms * 1000000, lateness_ms * 1000000, G_MAXUINT });
  self->windows = msp_window_queue_new (self->job);
  msp_inlet_init (&self->inlet, self->job, self->windows);
  self->sources = msp_sources_open ((const char *[]){ path, NULL }, follows, &self->inlet, &error);
  g_assert_no_error (error);
}

static void
look_at_target (Rig *self, const MspBlock *block)
{
  const gint32 *steps = msp_block_values (block, MSP_TABLE_STEPS, "step");
  const gint64 *idle_ns = msp_block_values (block, MSP_TABLE_STEPS, "ledger_idle_ns");
  const gint32 *step_rows = msp_block_values (block, MSP_TABLE_KERNELS, "step_row");
  const gint64 *dur_ns = msp_block_values (block, MSP_TABLE_KERNELS, "dur_ns");

  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_STEPS); i++)
    self->idle_ns += steps[i] != 0 && idle_ns[i] != MSP_NULL_I64 ? idle_ns[i] : 0;
  for (guint64 i = 0; i < msp_block_row_count (block, MSP_TABLE_KERNELS); i++)
    self->kernel_ns += step_rows[i] != MSP_NO_ROW ? dur_ns[i] : 0;
}

static void
look_at_model (Rig *self, const MspModel *model)
{
  guint64 rows[MSP_ROLE_BASELINE + 1] = { 0 };
  gboolean is_uneven = FALSE;

  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspBlock *block = msp_model_block (model, i);
      MspRole role = msp_model_profile (model, i)->role;

      rows[role] += msp_block_row_count (block, MSP_TABLE_KERNELS);
      if (role != MSP_ROLE_TARGET)
        continue;
      look_at_target (self, block);
      is_uneven |= msp_block_row_count (block, MSP_TABLE_STEPS)
                   != msp_block_row_count (msp_model_block (model, 0), MSP_TABLE_STEPS);
    }
  g_assert_cmpuint (rows[MSP_ROLE_BASELINE], ==, self->last_target_rows);
  self->last_target_rows = rows[MSP_ROLE_TARGET];
  self->uneven_count += is_uneven;
}

void
close_until (Rig *self, gint64 now_ns)
{
  for (gint64 due_ns;
       (due_ns = msp_window_queue_due_ns (self->windows)) != G_MAXINT64 && due_ns <= now_ns;)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (MspLiveWindow) window = msp_window_queue_close (self->windows, now_ns, &error);

      g_assert_no_error (error);
      if (window == NULL)
        continue;
      self->window_count++;
      self->incomplete_count += window->is_incomplete;
      self->silent_count += window->silent_ranks->len > 0;
      if (window->model != NULL)
        look_at_model (self, window->model);
    }
}

void
read_available (Rig *self)
{
  do
    close_until (self, msp_sources_now_ns (self->sources));
  while (msp_sources_read (self->sources, 0));
}

void
read_until_bytes (Rig *self, guint64 byte_count)
{
  while (self->inlet.read_bytes < byte_count)
    {
      msp_sources_read (self->sources, 10);
      close_until (self, msp_sources_now_ns (self->sources));
    }
  read_available (self);
}

void
finish (Rig *self)
{
  read_available (self);
  msp_sources_finish (self->sources);
  close_until (self, G_MAXINT64);
}

const MspSender *
sender_of (const Rig *self, gint32 rank)
{
  return msp_followed_job_sender (self->job, rank, "");
}

const MspStepSums *
sums_of (const Rig *self, gint32 rank)
{
  return &g_array_index (sender_of (self, rank)->lanes, MspLane, 0).whole;
}

void
assert_nothing_lost (const Rig *self)
{
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    g_assert_cmpint (self->job->losses[loss], ==, 0);
}

void
assert_analysed_once (const Rig *self, const MspFakeJob *job)
{
  g_assert_cmpint (self->job->record_count, ==, job->record_count);
  g_assert_cmpint (self->kernel_ns, ==, job->elapsed_ns * job->rank_count);
  g_assert_cmpint (self->idle_ns, ==, 0);
  assert_nothing_lost (self);
}
