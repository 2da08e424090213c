#include "measure.h"

#include <string.h>

static void
measure_kernels (const Measure *self)
{
  const MspKernelView *kernels = &self->kernels;
  MspHostEventView events = msp_view_host_events (self->run, self->profile);
  MSP_VEC (KernelRecord) records = { 0 };
  MspIndex index = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || kernels->dur_ns[i] < 0
          || kernels->step_row[i] == MSP_NO_ROW)
        continue;

      MspTextId key[] = { kernels->type[i] != MSP_NULL_TEXT ? kernels->type[i] : kernels->name[i],
                          kernels->input_shapes[i] };

      /* A GPU's kernels have no shapes, but their operators may. */
      if (key[1] == MSP_NULL_TEXT && kernels->op[i] != MSP_NO_ROW && kernels->op[i] < events.count)
        key[1] = events.input_shapes[kernels->op[i]];

      size_t number = msp_index_add (self->run, &index, key, sizeof key);

      if (number >= records.count)
        MSP_PUSH (self->run, &records, (KernelRecord){ key[0], key[1], kernels->core[i] });
      records.items[number].calls++;
      records.items[number].total_ns += kernels->dur_ns[i];
    }
  partial_write (self->run, PARTIAL_KERNELS, records.items, records.count);
}

/* The matrix has either each operation, or sums beside picks that repeat parts of them. */
static bool
is_whole_traffic (const char *name)
{
  return strstr (name, "-total") != NULL || (strstr (name, "__") != NULL && !strchr (name, '-'));
}

static void
measure_links (const Measure *self)
{
  MspLinkView links = msp_view_links (self->run, self->profile);
  MSP_VEC (LinkRecord) records = { 0 };
  MspIndex index = { 0 };

  for (int32_t i = 0; i < links.count; i++)
    {
      if (links.src_rank[i] == links.dst_rank[i] || links.size_bytes[i] <= 0
          || links.transit_ns[i] <= 0 || links.comm_group[i] == MSP_NO_ROW
          || !is_whole_traffic (msp_string (links.strings, links.name[i])))
        continue;

      LinkRecord key = { links.comm_group[i], links.src_rank[i], links.dst_rank[i],
                         links.transport[i] };
      size_t number = msp_index_add (self->run, &index, &key, sizeof key);

      if (number >= records.count)
        MSP_PUSH (self->run, &records, key);
      records.items[number].size_bytes += links.size_bytes[i];
      records.items[number].transit_ns += links.transit_ns[i];
    }
  partial_write (self->run, PARTIAL_LINKS, records.items, records.count);
}

/* A job without a device computes in the framework's operators. Those that a data loader calls
 * count as loading. */
static void
add_cpu_compute (Measure *self)
{
  MspHostEventView events = msp_view_host_events (self->run, self->profile);

  for (int32_t i = 0; i < events.count; i++)
    if (events.kind[i] == MSP_HOST_OP && events.name[i] != MSP_NULL_TEXT
        && strncmp (msp_string (events.strings, events.name[i]), "aten::", 6) == 0)
      msp_intervals_add (self->run, &self->compute, events.start_ns[i], events.dur_ns[i]);
  msp_intervals_merge (&self->compute);
  self->compute = msp_intervals_subtract (self->run, &self->compute, &self->loader);
}

void
measure_profile (MspRun *run, const MspProfile *profile)
{
  Measure self = { run, profile, msp_view_steps (run, profile), msp_view_kernels (run, profile),
                   msp_view_collectives (run, profile) };

  measure_host_work (&self);
  if (msp_equals (profile->platform, "cpu"))
    add_cpu_compute (&self);
  for (int32_t i = 0; i < self.kernels.count; i++)
    if (self.kernels.kind[i] == MSP_KERNEL_COMPUTE)
      msp_intervals_add (run, &self.compute, self.kernels.start_ns[i], self.kernels.dur_ns[i]);
  for (int32_t i = 0; i < self.operations.count; i++)
    msp_intervals_add (run, &self.communication, self.operations.start_ns[i],
                       self.operations.dur_ns[i]);
  msp_intervals_merge (&self.compute);
  msp_intervals_merge (&self.communication);
  self.busy = msp_intervals_union (run, &self.compute, &self.communication);

  measure_steps (&self);
  measure_events (&self);
  measure_kernels (&self);
  measure_links (&self);
}
