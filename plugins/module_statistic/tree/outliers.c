/* Names the layers that take longer than their repeats for the same kernels and shapes. */
#include "tree.h"

#include <msprof/lib/emit.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/stats.h>
#include <msprof/lib/text.h>

#include <math.h>

/* Turns a median absolute deviation into the standard deviation of normal noise. */
#define DEVIATIONS_PER_MAD 1.4826

/* A layer is passed over for one inside it that has this much of its excess. */
#define INNER_SHARE 0.7

typedef struct {
  int32_t layer;
  int32_t fold;
  uint64_t signature;
  double call_us;
} Member;

typedef struct {
  int32_t layer;
  TimeKind pass;
  size_t repeat_count;
  double call_us;
  double usual_us;
  double excess_us; /* in a step */
} Outlier;

typedef struct {
  const Layers *layers;
  MspRun *run;
  const MspValue *settings;
  double step_us;
  MSP_VEC (Outlier) outliers;
} Search;

static double
mean_step_us (const Modules *modules)
{
  MspStepView steps = msp_view_steps (modules->run, modules->profile);
  MspTally tally = { 0 };

  for (int32_t i = 0; i < steps.count; i++)
    msp_tally_add (&tally, steps.dur_ns[i]);
  return tally.count > 0 ? (double)tally.total_ns / 1e3 / (double)tally.count : NAN;
}

/* Without its slowest call, so that one disturbed step does not make a slow layer. */
static double
steady_call_us (const Layer *layer, TimeKind pass)
{
  const PassWork *work = &layer->work[pass];

  if (layer->call_count < 2)
    return (double)work->total_ns / 1e3;
  return (double)(work->total_ns - work->slowest_call_ns) / 1e3 / (double)(layer->call_count - 1);
}

static int
compare_members (const void *a, const void *b)
{
  const Member *x = a;
  const Member *y = b;

  return x->fold != y->fold ? MSP_COMPARE (x->fold, y->fold)
                            : MSP_COMPARE (x->signature, y->signature);
}

static void
search_repeats (Search *self, TimeKind pass, const Member *members, size_t count)
{
  double *values = MSP_NEW (self->run, double, count);

  for (size_t i = 0; i < count; i++)
    values[i] = members[i].call_us;

  double usual_us = msp_quantile (values, count, 0.5);
  for (size_t i = 0; i < count; i++)
    values[i] = fabs (members[i].call_us - usual_us);

  double noise_us = DEVIATIONS_PER_MAD * msp_quantile (values, count, 0.5);
  double least_us = fmax (usual_us * msp_number_at (self->settings, "min_excess_share"),
                          noise_us * msp_number_at (self->settings, "min_deviations"));

  for (size_t i = 0; i < count; i++)
    {
      double calls = (double)self->layers->layers.items[members[i].layer].call_count
                     / self->layers->modules->step_count;
      double excess_us = (members[i].call_us - usual_us) * calls;

      if (members[i].call_us - usual_us > least_us
          && excess_us >= self->step_us * msp_number_at (self->settings, "low_share"))
        MSP_PUSH (self->run, &self->outliers,
                  (Outlier){ members[i].layer, pass, count - 1, members[i].call_us, usual_us,
                             excess_us });
    }
}

static void
search_pass (Search *self, TimeKind pass)
{
  MSP_VEC (Member) members = { 0 };
  double least_count = msp_number_at (self->settings, "min_layers");

  for (size_t i = 0; i < self->layers->layers.count; i++)
    {
      const Layer *layer = &self->layers->layers.items[i];

      if (layer->work[pass].total_ns > 0)
        MSP_PUSH (self->run, &members,
                  (Member){ (int32_t)i, layer->fold, layer->work[pass].signature,
                            steady_call_us (layer, pass) });
    }
  msp_sort (self->run, members.items, members.count, sizeof (Member), compare_members);

  for (size_t first = 0, end = 1; end <= members.count; end++)
    if (end == members.count || compare_members (&members.items[first], &members.items[end]) != 0)
      {
        if ((double)(end - first) >= least_count)
          search_repeats (self, pass, members.items + first, end - first);
        first = end;
      }
}

static bool
lies_within (const Layers *layers, const Outlier *inner, const Outlier *outer)
{
  int32_t layer = layers->layers.items[inner->layer].parent;

  while (layer > outer->layer)
    layer = layers->layers.items[layer].parent;
  return layer == outer->layer && inner->pass == outer->pass;
}

/* One excess shows in a layer and in all around it; this keeps the one that says most. */
static bool
is_told_by_another (const Search *self, const Outlier *outlier, const bool *is_named)
{
  for (size_t i = 0; i < self->outliers.count; i++)
    {
      const Outlier *other = &self->outliers.items[i];

      if (lies_within (self->layers, other, outlier)
              ? is_named[i] || other->excess_us >= INNER_SHARE * outlier->excess_us
              : is_named[i] && lies_within (self->layers, outlier, other))
        return true;
    }
  return false;
}

static const char *
path_of (const Search *self, int32_t layer)
{
  const Layer *layers = self->layers->layers.items;
  const char *path = layers[layer].name;

  while ((layer = layers[layer].parent) != MSP_NO_ROW)
    path = msp_format (self->run, "%s/%s", layers[layer].name, path);
  return path;
}

static MspSeverity
severity_of (const Search *self, double excess_us)
{
  if (excess_us >= self->step_us * msp_number_at (self->settings, "high_share"))
    return MSP_SEVERITY_HIGH;
  return excess_us >= self->step_us * msp_number_at (self->settings, "medium_share")
             ? MSP_SEVERITY_MEDIUM
             : MSP_SEVERITY_LOW;
}

/* A single call cannot tell a slow layer from a disturbance, so it promises no saving. */
static void
add_finding (const Search *self, const Outlier *outlier)
{
  MspRun *run = self->run;
  int64_t call_count = self->layers->layers.items[outlier->layer].call_count;
  const char *path = path_of (self, outlier->layer);
  const char *pass = outlier->pass == TIME_BACKWARD ? "backward" : "forward";
  const char *pass_text =
      run->host->text (run, msp_format (run, "module_statistic.%s", pass), NULL, 0);

  msp_add_finding (
      run,
      (MspFinding){
          .id = "module_statistic.slow-layer",
          .subject = msp_format (run, "%s %s", path, pass),
          .variant = call_count > 1 ? NULL : "once",
          .severity = call_count > 1 ? severity_of (self, outlier->excess_us) : MSP_SEVERITY_INFO,
          .recoverable_us = call_count > 1 ? msp_real (outlier->excess_us) : msp_null (),
      },
      MSP_FIELDS ({ "module", msp_text (path) }, { "pass", msp_text (pass_text) },
                  { "call_us", msp_real (outlier->call_us) },
                  { "usual_us", msp_real (outlier->usual_us) }, { "calls", msp_int (call_count) },
                  { "repeats", msp_int ((int64_t)outlier->repeat_count) }));
}

static int
compare_outliers (const void *a, const void *b)
{
  return MSP_COMPARE (((const Outlier *)b)->excess_us, ((const Outlier *)a)->excess_us);
}

static bool
has_repeats (const Search *self)
{
  double least_count = msp_number_at (self->settings, "min_layers");

  for (size_t i = 0; i < self->layers->folds.count; i++)
    if ((double)self->layers->folds.items[i].layer_count >= least_count)
      return true;
  return false;
}

void
report_outliers (const Layers *layers)
{
  MspRun *run = layers->modules->run;
  Search self = { layers, run, msp_value_at (msp_settings (run), "slow-layer"),
                  mean_step_us (layers->modules) };

  if (!layers->knows_shapes)
    {
      if (has_repeats (&self))
        msp_add_note (run, MSP_NOTE_MISSING_DATA, "module_statistic.no-shapes", NULL, 0);
      return;
    }
  search_pass (&self, TIME_FORWARD);
  search_pass (&self, TIME_BACKWARD);
  msp_sort (run, self.outliers.items, self.outliers.count, sizeof (Outlier), compare_outliers);

  bool *is_named = MSP_NEW (run, bool, self.outliers.count);
  double room = msp_number_at (self.settings, "max_findings");

  for (size_t i = 0; i < self.outliers.count && room >= 1; i++)
    if (!is_told_by_another (&self, &self.outliers.items[i], is_named))
      {
        add_finding (&self, &self.outliers.items[i]);
        is_named[i] = true;
        room--;
      }
}
