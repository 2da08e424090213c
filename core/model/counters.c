/* Gives hardware counters one spelling, and drops the values that cannot be true. */
#include "core/model/resolve.h"

#include <string.h>

/* Counters are converted at the nominal frequency, so they may pass their bound a little. */
#define SLACK 2.0
#define SLACK_US 1.0

typedef enum {
  BOUND_NONE,
  BOUND_RATIO,
  BOUND_PERCENT,
  BOUND_DURATION,
} Bound;

typedef struct {
  MspTextId name; /* MSP_NULL_TEXT until it is first met */
  Bound bound;
  guint8 core;       /* a bit: the cube's or the vector's */
  gboolean is_total; /* the core's whole time, which its ratios are shares of */
  gboolean is_derived;
} Counter;

/* Chips with one kind of core write `mac_exe_ratio` or `mac_ratio` for `aic_mac_ratio`. */
static char *
usual_spelling (const char *name)
{
  static const char *const cube_prefixes[] = { "mac_",         "scalar_",         "mte1_",
                                               "mte2_",        "mte3_",           "fixpipe_",
                                               "total_cycles", "icache_miss_rate" };
  g_autoptr (GString) usual = g_string_new (name);

  g_string_replace (usual, "_exe_", "_", 1);
  if (g_str_has_prefix (name, "vec_"))
    g_string_prepend (usual, "aiv_");
  for (gsize i = 0; i < G_N_ELEMENTS (cube_prefixes); i++)
    if (g_str_has_prefix (name, cube_prefixes[i]))
      g_string_prepend (usual, "aic_");
  return g_string_free (g_steal_pointer (&usual), FALSE);
}

static Counter
describe_counter (MspDraft *self, MspTextId written)
{
  g_autofree char *name = usual_spelling (msp_draft_text (self, written));
  Counter counter = { .name = msp_draft_intern (self, name) };

  if (g_str_has_prefix (name, "aiv_"))
    counter.core = 2;
  else if (g_str_has_prefix (name, "aic_") || g_str_has_prefix (name, "aicore_")
           || g_str_has_prefix (name, "cube_"))
    counter.core = 1;
  else
    return counter;

  if (g_str_has_suffix (name, "_ratio") || g_str_has_suffix (name, "_rate"))
    counter.bound = BOUND_RATIO;
  else if (g_str_has_suffix (name, "(%)"))
    counter.bound = BOUND_PERCENT;
  else if (g_str_has_suffix (name, "_time(us)"))
    counter.bound = BOUND_DURATION;
  counter.is_total = g_str_equal (name, "aicore_time(us)") || g_str_equal (name, "aiv_time(us)");
  counter.is_derived = g_str_has_suffix (name, "_ratio") || g_str_has_suffix (name, "_total_cycles")
                       || counter.bound == BOUND_PERCENT;
  return counter;
}

static gboolean
is_absurd (Bound bound, double value, gint64 dur_ns)
{
  if (bound == BOUND_NONE)
    return FALSE;
  if (bound == BOUND_DURATION)
    return value < 0 || (dur_ns != MSP_NULL_I64 && value > (double)dur_ns / 1e3 * SLACK + SLACK_US);
  return value < 0 || value > (bound == BOUND_PERCENT ? 100 : 1) * SLACK;
}

/* Returns how many it dropped. */
static gint32
drop_absurd (MspDraft *self, const Counter *counters, const guint8 *broken_cores)
{
  gint32 count = self->kernel_counters.count;
  gint32 kept = 0;

  for (gint32 i = 0; i < count; i++)
    {
      MspKernelCounterRow row = self->kernel_counters.rows[i];
      const Counter *counter = &counters[row.name];

      row.name = counter->name;
      if (!is_absurd (counter->bound, row.value, self->kernels.rows[row.kernel].dur_ns)
          && !(counter->is_derived && (broken_cores[row.kernel] & counter->core) != 0))
        self->kernel_counters.rows[kept++] = row;
    }
  self->kernel_counters.count = kept;
  return count - kept;
}

void
msp_resolve_counters (MspDraft *self, const MspResolveContext *context)
{
  if (self->kernel_counters.count == 0)
    return;

  g_autofree Counter *counters = g_new0 (Counter, msp_string_pool_view (self->strings).count);
  g_autofree guint8 *broken_cores = g_new0 (guint8, self->kernels.count);
  MspKernelCounterRow first = { .kernel = MSP_NO_ROW };

  for (gint32 i = 0; i < self->kernel_counters.count; i++)
    {
      const MspKernelCounterRow *row = &self->kernel_counters.rows[i];
      Counter *counter = &counters[row->name];

      if (counter->name == MSP_NULL_TEXT)
        *counter = describe_counter (self, row->name);
      if (!is_absurd (counter->bound, row->value, self->kernels.rows[row->kernel].dur_ns))
        continue;
      if (counter->is_total)
        broken_cores[row->kernel] |= counter->core;
      if (first.kernel == MSP_NO_ROW)
        first = *row;
    }

  gint32 dropped = drop_absurd (self, counters, broken_cores);
  if (dropped > 0)
    msp_diagnostics_add (
        context->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "model.absurd-counters", context->source,
        MSP_FIELDS (
            { "count", msp_int (dropped) }, { "value", msp_real (first.value) },
            { "counter", msp_text (msp_draft_text (self, first.name)) },
            { "kernel", msp_text (msp_draft_text (self, self->kernels.rows[first.kernel].name)) }));
}
