#include "inquiry.h"

static const char *
read_settings (MspRun *run, Settings *settings)
{
  const struct {
    const char *path;
    double *value;
  } wanted[] = {
    { "severity.high_share", &settings->high_share },
    { "severity.medium_share", &settings->medium_share },
    { "severity.min_share", &settings->min_share },
    { "late-rank.min_excess_share", &settings->min_excess_share },
    { "late-rank.min_excess_deviations", &settings->min_excess_deviations },
    { "late-rank.cpu_noise_share", &settings->cpu_noise_share },
    { "stage-imbalance.min_gap_share", &settings->min_stage_gap_share },
    { "slow-link.max_share", &settings->link_max_share },
    { "slow-link.assumed_max_share", &settings->link_assumed_max_share },
    { "slow-link.min_message_bytes", &settings->link_min_message_bytes },
    { "named_kernels", &settings->named_kernels },
  };

  for (size_t i = 0; i < MSP_N_ELEMENTS (wanted); i++)
    {
      *wanted[i].value = msp_number_at (msp_settings (run), wanted[i].path);
      if (!(*wanted[i].value >= 0))
        return wanted[i].path;
    }
  return NULL;
}

static int
compare_ids (const void *a, const void *b)
{
  return MSP_COMPARE (*(const int32_t *)a, *(const int32_t *)b);
}

int32_t
inquiry_job_step (const Inquiry *self, int32_t step_id)
{
  size_t low = 0;

  for (size_t high = self->step_ids.count; low < high;)
    if (self->step_ids.items[(low + high) / 2] < step_id)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low < self->step_ids.count && self->step_ids.items[low] == step_id ? (int32_t)low
                                                                            : MSP_NO_ROW;
}

static void
read_track (Inquiry *self, int32_t node, MspIndex *known_steps)
{
  MspRun *run = self->run;
  const Node *facts = &self->layout->nodes[node];
  Track *track = &self->tracks[node];
  size_t operation_count = 0;

  track->steps = partial_read (run, facts->profile, PARTIAL_STEPS, &track->step_count);
  track->events = partial_read (run, facts->profile, PARTIAL_EVENTS, &track->event_count);
  track->operations = partial_read (run, facts->profile, PARTIAL_OPERATIONS, &operation_count);
  track->first_slot = self->slot_count;
  self->slot_count += track->step_count;
  for (size_t i = 0; i < track->step_count; i++)
    {
      int32_t id = (int32_t)track->steps[i].id;

      if (msp_index_add (run, known_steps, &id, sizeof id) == self->step_ids.count)
        MSP_PUSH (run, &self->step_ids, id);
      track->takes_part |=
          track->steps[i].dur_ns > 0 && operation_count > 0 && !facts->repeats_seat;
    }
}

const char *
inquiry_open (Inquiry *self, const Matching *matching)
{
  const Layout *layout = matching->layout;
  MspRun *run = layout->run;
  MspIndex known_steps = { 0 };
  MspTally steps = { 0 };

  *self = (Inquiry){ run, layout, matching };
  self->tracks = MSP_NEW (run, Track, (size_t)layout->node_count);
  self->has_slow_link = MSP_NEW (run, bool, layout->groups.count);
  for (int32_t i = 0; i < layout->node_count; i++)
    read_track (self, i, &known_steps);
  msp_sort (run, self->step_ids.items, self->step_ids.count, sizeof (int32_t), compare_ids);

  for (int32_t i = 0; i < layout->node_count; i++)
    {
      Track *track = &self->tracks[i];

      track->job_step = MSP_NEW (run, int32_t, track->step_count);
      for (size_t k = 0; k < track->step_count; k++)
        {
          track->job_step[k] = inquiry_job_step (self, (int32_t)track->steps[k].id);
          if (track->takes_part)
            msp_tally_add (&steps, track->steps[k].dur_ns);
        }
    }
  self->step_ns = steps.count > 0 ? (double)steps.total_ns / (double)steps.count : 0;
  return read_settings (run, &self->settings);
}

const char *
inquiry_name_rank (const Inquiry *self, int32_t rank, int32_t group, int32_t local_rank)
{
  MspRun *run = self->run;

  if (rank != MSP_NULL_I32 || group == MSP_NO_ROW)
    return run->host->text (run, "cluster.rank", MSP_FIELDS ({ "rank", msp_int32 (rank) }));
  return run->host->text (
      run, local_rank != MSP_NULL_I32 ? "cluster.local-rank" : "cluster.some-rank",
      MSP_FIELDS ({ "local_rank", msp_int32 (local_rank) },
                  { "group", msp_text (self->layout->groups.items[group].label) }));
}
