#include "core/live/monitor/profiles.h"

#include "core/model/resolve.h"
#include "core/model/seal.h"
#include "core/readers/msmonitor/msmonitor.h"
#include "core/readers/reconcile.h"
#include "core/report/fold.h"

#include <math.h>

MspProfile
msp_sender_profile (const MspSender *sender, guint lane)
{
  return (MspProfile){
    .role = MSP_ROLE_TARGET,
    .rank = msp_sender_profile_rank (sender),
    .device = g_array_index (sender->lanes, MspLane, lane).device,
    .format = "msmonitor",
    .platform = "ascend",
    .source = sender->name,
  };
}

/* Where kernels are not collected, the time between collectives is unknown, not idle. So they stay
 * collectives, but make no timeline of the device. */
static void
drop_timeline (MspDraft *draft)
{
  for (gint32 i = 0; i < draft->collectives.count; i++)
    {
      MspCollectiveRow *collective = &draft->collectives.rows[i];
      const MspKernelRow *kernel = &draft->kernels.rows[collective->kernel];

      collective->name = kernel->name;
      collective->start_ns = kernel->start_ns;
      collective->dur_ns = kernel->dur_ns;
      collective->kernel = MSP_NO_ROW;
    }
  msp_draft_clear_table (draft, MSP_TABLE_KERNELS);
}

static void
resolve (MspFollowedJob *job, const MspSender *sender, MspDraft *draft)
{
  g_autoptr (MspDiagnostics) own = msp_diagnostics_new ();

  if (sender->groups != NULL)
    msp_monitor_add_groups (&(MspFragment){ draft }, msp_slice (sender->groups),
                            &MSP_DEFAULT_LIMITS);
  if (sender->record_counts[MSP_RECORD_KERNEL] == 0)
    drop_timeline (draft);
  else if (sender->record_counts[MSP_RECORD_COMMUNICATION] == 0)
    msp_monitor_note_lacking_kind (draft, msp_followed_job_has_peers (job), sender->name, own);
  msp_reconcile_markers (draft);
  msp_draft_resolve (draft,
                     &(MspResolveContext){ msp_sender_profile_rank (sender), sender->name, own });

  const GPtrArray *diagnostics = msp_diagnostics_list (own);

  for (guint i = 0; i < diagnostics->len; i++)
    {
      const MspDiagnostic *item = diagnostics->pdata[i];

      msp_followed_job_note (job, item->level, item->code, item->file, item->fields,
                             item->n_fields);
    }
}

/* Appends the time of each marked step to @times_ns. */
static MspStepSums
sum_steps (const MspDraft *draft, GArray *times_ns)
{
  MspStepSums sums = { 0 };

  for (gint32 i = 0; i < draft->steps.count; i++)
    {
      const MspStepRow *step = &draft->steps.rows[i];
      const gint64 parts_ns[MSP_N_PARTS] = { step->ledger_compute_ns, step->ledger_communication_ns,
                                             step->ledger_copy_ns, step->ledger_idle_ns };
      double step_ns = (double)step->dur_ns;

      if (step->step == MSP_NULL_I32 || step->dur_ns == MSP_NULL_I64)
        continue;
      g_array_append_val (times_ns, step_ns);
      sums.step_count++;
      sums.step_ns += step_ns;
      for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
        sums.part_ns[part] += parts_ns[part] != MSP_NULL_I64 ? (double)parts_ns[part] : NAN;
    }
  for (gint32 i = 0; i < draft->kernels.count; i++)
    sums.kernel_count += draft->kernels.rows[i].step != MSP_NULL_I32;
  return sums;
}

static void
add_sums (MspStepSums *self, const MspStepSums *other)
{
  self->step_count += other->step_count;
  self->kernel_count += other->kernel_count;
  self->step_ns += other->step_ns;
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    self->part_ns[part] += other->part_ns[part];
}

static void
count_steps (MspWindowProfiles *self, MspSender *sender, guint lane_index, const MspDraft *draft)
{
  MspLane *lane = &g_array_index (sender->lanes, MspLane, lane_index);
  g_autoptr (GArray) times_ns = g_array_new (FALSE, FALSE, sizeof (double));
  MspStepSums sums = sum_steps (draft, times_ns);

  if (sums.step_count == 0)
    return;
  lane->latest = sums;
  add_sums (&lane->whole, &sums);
  add_sums (&self->sums, &sums);
  self->window->step_count = MAX (self->window->step_count, times_ns->len);
  if (lane_index == 0)
    msp_pace_add_window (&sender->pace, (const double *)(gpointer)times_ns->data, times_ns->len);
}

static guint
kinds_in (const MspDraft *draft)
{
  guint kinds = (draft->markers.count > 0) << MSP_RECORD_MARKER
                | (draft->collectives.count > 0) << MSP_RECORD_COMMUNICATION
                | (draft->kernels.count > draft->collectives.count) << MSP_RECORD_KERNEL;

  for (gint32 i = 0; i < draft->host_events.count; i++)
    if (draft->host_events.rows[i].kind == MSP_HOST_RUNTIME)
      return kinds | 1u << MSP_RECORD_API;
  return kinds;
}

gboolean
msp_window_profiles_add (MspWindowProfiles *self, MspSender *sender, guint lane, MspDraft *draft,
                         gboolean is_incomplete, GError **error)
{
  MspLiveWindow *window = self->window;
  MspProfile target = msp_sender_profile (sender, lane);

  if (window->model == NULL)
    window->model = *self->next_model != NULL ? g_steal_pointer (self->next_model)
                                              : msp_model_new (self->memory_budget_bytes);
  resolve (self->job, sender, draft);
  count_steps (self, sender, lane, draft);
  window->kinds |= kinds_in (draft);
  window->is_incomplete |= is_incomplete;
  g_array_append_val (window->ranks, sender->rank);
  target.damage_count = is_incomplete;
  return msp_model_add (window->model, &target, draft, error) != NULL;
}

static gboolean
write_block (const MspBlockPlace *place, gpointer bytes, G_GNUC_UNUSED GError **error)
{
  const MspSlice *block = bytes;

  return msp_seal_write_at (place, 0, block->data, block->length);
}

static gboolean
copy_as_baseline (const MspModel *model, MspModel *next, GError **error)
{
  for (guint i = 0; i < msp_model_profile_count (model); i++)
    {
      const MspProfile *target = msp_model_profile (model, i);
      MspProfile baseline = *target;
      MspSlice block = { (const char *)msp_model_block (model, i),
                         msp_model_block_size_bytes (target) };

      baseline.role = MSP_ROLE_BASELINE;
      if (target->role == MSP_ROLE_TARGET
          && msp_model_add_written (next, &baseline, block.length, write_block, &block, error)
                 == NULL)
        return FALSE;
    }
  return TRUE;
}

gboolean
msp_window_profiles_finish (MspWindowProfiles *self, GError **error)
{
  msp_ids_normalize (self->window->ranks);
  if (self->sums.step_count > 0)
    self->window->step_ns = self->sums.step_ns / (double)self->sums.step_count;
  if (self->window->model == NULL)
    return TRUE;
  *self->next_model = msp_model_new (self->memory_budget_bytes);
  return msp_model_freeze (self->window->model, error)
         && copy_as_baseline (self->window->model, *self->next_model, error);
}
