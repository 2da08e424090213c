/* Splits each step's time so that every instant counts once: compute before waiting, waiting
 * before other communication, that before copies, and what is left is idle. */
#include "core/model/resolve.h"

#include <msprof/lib/intervals.h>

/* Each set is the one before it and one more kind of work. */
typedef enum {
  UP_TO_COMPUTE,
  UP_TO_WAITS,
  UP_TO_COMMUNICATION,
  UP_TO_COPIES,
  N_LAYERS,
} Layer;

static void
add_from_layer (MspIntervals *layers, Layer first, gint64 start_ns, gint64 end_ns)
{
  for (Layer layer = first; layer < N_LAYERS; layer++)
    layers[layer].items[layers[layer].count++] = (MspInterval){ start_ns, end_ns };
}

static void
add_kernel (MspIntervals *layers, const MspKernelRow *kernel)
{
  static const Layer first_layers[] = {
    [MSP_KERNEL_COMPUTE] = UP_TO_COMPUTE,
    [MSP_KERNEL_COMMUNICATION] = UP_TO_COMMUNICATION,
    [MSP_KERNEL_COPY] = UP_TO_COPIES,
  };

  if (msp_span_is_known (kernel->start_ns, kernel->dur_ns))
    add_from_layer (layers, first_layers[kernel->kind], kernel->start_ns,
                    kernel->start_ns + kernel->dur_ns);
}

static void
add_wait (const MspDraft *self, MspIntervals *layers, const MspPeerWaitRow *wait)
{
  const MspCollectiveRow *collective = &self->collectives.rows[wait->collective];
  MspIntervals *layer = &layers[UP_TO_WAITS];

  if (collective->kernel != MSP_NO_ROW
      && msp_span_is_known (collective->start_ns, collective->dur_ns))
    layer->items[layer->count++] = (MspInterval){
      MAX (wait->start_ns, collective->start_ns),
      MIN (wait->start_ns + wait->dur_ns, collective->start_ns + collective->dur_ns),
    };
}

static void
fill_from_layers (MspStepRow *step, const MspIntervals *layers, gboolean knows_waits)
{
  gint64 covered_ns[N_LAYERS];

  for (Layer layer = 0; layer < N_LAYERS; layer++)
    covered_ns[layer] = msp_intervals_cover_ns (&layers[layer], step->start_ns, step->dur_ns);

  step->ledger_compute_ns = covered_ns[UP_TO_COMPUTE];
  step->ledger_communication_ns = covered_ns[UP_TO_COMMUNICATION] - covered_ns[UP_TO_COMPUTE];
  if (knows_waits || step->ledger_communication_ns == 0)
    step->ledger_wait_ns = covered_ns[UP_TO_WAITS] - covered_ns[UP_TO_COMPUTE];
  step->ledger_copy_ns = covered_ns[UP_TO_COPIES] - covered_ns[UP_TO_COMMUNICATION];
  step->ledger_idle_ns = step->dur_ns - covered_ns[UP_TO_COPIES];
}

/* The step table knows no copies: they are within its idle time. */
static void
fill_from_totals (MspStepRow *step)
{
  if (step->computing_ns < 0 || step->uncovered_ns < 0
      || step->computing_ns + step->uncovered_ns > step->dur_ns)
    return;

  step->ledger_compute_ns = step->computing_ns;
  step->ledger_communication_ns = step->uncovered_ns;
  step->ledger_idle_ns = step->dur_ns - step->computing_ns - step->uncovered_ns;
}

void
msp_resolve_ledger (MspDraft *self)
{
  gsize room = (gsize)self->kernels.count + (gsize)self->peer_waits.count + 1;
  g_autofree MspInterval *storage = g_new (MspInterval, room * N_LAYERS);
  MspIntervals layers[N_LAYERS];
  /* Rows without a start sort last. With any of those, no time can be called idle. */
  gboolean is_timed = self->kernels.count > 0
                      && self->kernels.rows[self->kernels.count - 1].start_ns != MSP_NULL_I64;

  for (Layer layer = 0; layer < N_LAYERS; layer++)
    layers[layer] = (MspIntervals){ storage + room * layer, 0, room };
  for (gint32 i = 0; i < self->kernels.count; i++)
    add_kernel (layers, &self->kernels.rows[i]);
  for (gint32 i = 0; i < self->peer_waits.count; i++)
    add_wait (self, layers, &self->peer_waits.rows[i]);
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    msp_intervals_merge (&layers[layer]);

  for (gint32 i = 0; i < self->steps.count; i++)
    {
      MspStepRow *step = &self->steps.rows[i];

      if (step->origin == MSP_ORIGIN_RECORDED)
        fill_from_totals (step);
      else if (is_timed && msp_span_is_known (step->start_ns, step->dur_ns))
        fill_from_layers (step, layers, self->collective_tasks.count > 0);
    }
}
