/* The finding. Its texts are put together from catalogue sentences, whose fields the report fills
 * from the evidence. It gives no recoverable time: a difference does not show what a fix wins. */
#include "report.h"

#include <math.h>

static const char *const choice_names[] = {
  [CHOICE_BASELINE] = "baseline",
  [CHOICE_PREVIOUS_CAPTURE] = "previous-capture",
  [CHOICE_RANKS] = "ranks",
  [CHOICE_STEPS] = "steps",
};

typedef struct {
  const char *name;
  double change_ns;
} Part;

typedef struct {
  MspRun *run;
  const Sides *sides;
  StepTime time;
  double gap_ns; /* what the title reports: target less base */
  bool is_notable;
  MSP_VEC (Part) parts; /* they add up to the gap; the one that explains most of it is first */
  Entry kernel;         /* the one that moved most with compute; no name if there is none */
  size_t fewest_steps;
  bool runs_other_kernels;
  bool is_damaged;
  bool has_unmarked_steps;
} Verdict;

static bool
compares_runs (const Sides *sides)
{
  return sides->choice == CHOICE_BASELINE || sides->choice == CHOICE_PREVIOUS_CAPTURE;
}

static int
compare_growing_first (const void *a, const void *b)
{
  return MSP_COMPARE (((const Part *)b)->change_ns, ((const Part *)a)->change_ns);
}

static int
compare_shrinking_first (const void *a, const void *b)
{
  return compare_growing_first (b, a);
}

static void
add_part (Verdict *self, const char *name, const Entry *entry)
{
  /* Less would read as 0.000 ms. */
  if (fabs (change_ns (entry)) >= 500)
    MSP_PUSH (self->run, &self->parts, (Part){ name, change_ns (entry) });
}

static void
find_parts (Verdict *self)
{
  const StepTime *time = &self->time;
  bool counts_communication = self->sides->choice != CHOICE_RANKS;

  self->gap_ns = change_ns (&time->total);
  if (isnan (change_ns (&time->compute)))
    return;

  add_part (self, "compute", &time->compute);
  add_part (self, "idle", &time->idle);
  if (counts_communication)
    add_part (self, "communication", &time->communication);
  else
    self->gap_ns -= change_ns (&time->communication);

  msp_sort (self->run, self->parts.items, self->parts.count, sizeof (Part),
            self->gap_ns >= 0 ? compare_growing_first : compare_shrinking_first);
}

static Entry
find_top_kernel (const Figures *figures, double compute_change_ns)
{
  Section section = kernel_section (figures, SECTION_KERNEL_TYPES);
  double direction = compute_change_ns >= 0 ? 1 : -1;
  Entry top = { 0 };

  for (size_t i = 0; i < figures->entries.count; i++)
    {
      const Entry *entry = &figures->entries.items[i];

      if (entry->key.section == section
          && change_ns (entry) * direction > change_ns (&top) * direction)
        top = *entry;
    }
  return top;
}

/* Whether, on both sides, most kernel time is in kernels that the other side never runs. */
static bool
runs_other_kernels (const Figures *figures)
{
  Section section = kernel_section (figures, SECTION_KERNEL_TYPES);
  double unshared_lead_ns[SIDE_COUNT] = { 0 };

  for (size_t i = 0; i < figures->entries.count; i++)
    {
      const Entry *entry = &figures->entries.items[i];
      bool is_shared = entry->sides[BASE].calls > 0 && entry->sides[NEW].calls > 0;

      for (Side side = BASE; side < SIDE_COUNT && entry->key.section == section; side++)
        unshared_lead_ns[side] += entry->sides[side].total_ns * (is_shared ? -1 : 1);
    }
  return unshared_lead_ns[BASE] > 0 && unshared_lead_ns[NEW] > 0;
}

static Verdict
judge (Figures *figures)
{
  Verdict self = { figures->run, figures->sides, find_step_time (figures) };
  double notable_share = msp_number_at (msp_settings (self.run), "notable-share");

  find_parts (&self);
  self.is_notable = self.gap_ns != 0
                    && fabs (self.gap_ns) >= notable_share * self.time.total.sides[BASE].total_ns;
  self.kernel = find_top_kernel (figures, change_ns (&self.time.compute));
  self.runs_other_kernels = runs_other_kernels (figures);
  self.fewest_steps = SIZE_MAX;

  for (size_t i = 0; i < self.sides->pairs.count; i++)
    for (Side side = BASE; side < SIDE_COUNT; side++)
      {
        const Member *member = &self.sides->pairs.items[i].sides[side];

        self.fewest_steps = MSP_MIN (self.fewest_steps, member->step_count);
        self.is_damaged |= member->summary->profile->damage_count > 0;
        self.has_unmarked_steps |= member->steps[0].id == MSP_NULL_I32;
      }
  return self;
}

static void
append_text (const Verdict *self, MspBuffer *buffer, const char *id, const MspField *fields,
             uint32_t n_fields)
{
  const char *text = self->run->host->text (self->run, id, fields, n_fields);

  msp_append (self->run, buffer, "%s", text != NULL ? text : id);
}

static void
append_sentence (const Verdict *self, MspBuffer *buffer, const char *id)
{
  if (buffer->length > 0)
    append_text (self, buffer, "compare.between-sentences", NULL, 0);
  append_text (self, buffer, id, NULL, 0);
}

static const char *
title_id (const Verdict *self)
{
  const char *variant = self->sides->stages_are_unknown ? ".any-stage" : "";

  if (compares_runs (self->sides) && self->gap_ns == 0)
    variant = ".equal";
  else if (compares_runs (self->sides))
    variant = self->gap_ns > 0 ? ".longer" : ".shorter";
  return msp_format (self->run, "compare.title.%s%s", choice_names[self->sides->choice], variant);
}

static const char *
write_title (const Verdict *self)
{
  const char *span_id = self->has_unmarked_steps ? "compare.span.capture" : "compare.span.step";
  MspBuffer title = { 0 };

  append_text (
      self, &title, title_id (self),
      MSP_FIELDS ({ "span", msp_text (self->run->host->text (self->run, span_id, NULL, 0)) },
                  { "gap_us", us_cell (fabs (self->gap_ns)) }));

  for (size_t i = 0; i < self->parts.count; i++)
    {
      const Part *part = &self->parts.items[i];

      append_text (self, &title, i == 0 ? "compare.before-parts" : "compare.between-parts", NULL,
                   0);
      append_text (self, &title, msp_format (self->run, "compare.part.%s", part->name),
                   MSP_FIELDS ({ "sign", msp_text (part->change_ns < 0 ? "-" : "+") },
                               { "size_us", us_cell (fabs (part->change_ns)) }));
    }
  return title.text;
}

static const char *
cause_id (const Verdict *self)
{
  if (self->runs_other_kernels)
    return "compare.cause.other-kernels";
  if (!self->is_notable)
    return self->sides->choice == CHOICE_RANKS ? "compare.cause.small-ranks"
                                               : "compare.cause.small";
  if (self->parts.count == 0)
    return isnan (change_ns (&self->time.compute)) ? "compare.cause.unknown"
                                                   : "compare.cause.small";

  const Part *top = &self->parts.items[0];
  double wait_change_ns = change_ns (&self->time.peer_wait);

  if (msp_equals (top->name, "compute") && self->kernel.key.name != NULL)
    return "compare.cause.kernel";
  if (self->gap_ns < 0)
    return "compare.cause.shorter";
  if (msp_equals (top->name, "communication") && !isnan (wait_change_ns))
    return wait_change_ns * 2 > top->change_ns ? "compare.cause.waiting" : "compare.cause.transfer";
  return msp_format (self->run, "compare.cause.%s", top->name);
}

static const char *
write_remedy (const Verdict *self)
{
  MspBuffer remedy = { 0 };

  if (self->sides->stages_are_unknown)
    append_sentence (self, &remedy, "compare.doubt.stages");
  if (self->has_unmarked_steps)
    append_sentence (self, &remedy, "compare.doubt.no-step-marks");
  append_sentence (self, &remedy, cause_id (self));

  if (self->is_notable && self->fewest_steps == 1 && !self->has_unmarked_steps
      && self->sides->choice != CHOICE_STEPS)
    append_sentence (self, &remedy, "compare.doubt.one-step");
  if (self->sides->uses_device_span)
    append_sentence (self, &remedy, "compare.doubt.device-span");
  if (self->is_damaged)
    append_sentence (self, &remedy, "compare.doubt.damage");
  return remedy.text;
}

typedef MSP_VEC (MspField) Evidence;

static void
add_known (MspRun *run, Evidence *evidence, const char *name, MspCell value)
{
  if (value.type != MSP_TYPE_NULL)
    MSP_PUSH (run, evidence, (MspField){ name, value });
}

/* A profile without a rank goes by its device, or by where it was read from. */
static MspCell
name_profile (MspRun *run, const MspProfile *profile)
{
  if (profile->rank != MSP_NULL_I32)
    return msp_text (run->host->text (run, "compare.name.rank",
                                      MSP_FIELDS ({ "rank", msp_int (profile->rank) })));
  if (profile->device != MSP_NULL_I32)
    return msp_text (run->host->text (run, "compare.name.device",
                                      MSP_FIELDS ({ "device", msp_int (profile->device) })));
  return msp_text (profile->source);
}

static Evidence
gather_evidence (const Verdict *self)
{
  MspRun *run = self->run;
  const StepTime *time = &self->time;
  const Member *first = self->sides->pairs.items[0].sides;
  Evidence evidence = { 0 };

  add_known (run, &evidence, "base", msp_text (choice_names[self->sides->choice]));
  add_known (run, &evidence, "pair_count", msp_int ((int64_t)self->sides->pairs.count));
  if (self->sides->pairs.count == 1)
    {
      add_known (run, &evidence, "base_profile", name_profile (run, first[BASE].summary->profile));
      add_known (run, &evidence, "new_profile", name_profile (run, first[NEW].summary->profile));
    }
  if (self->sides->choice == CHOICE_STEPS)
    {
      add_known (run, &evidence, "base_step", msp_int32 (first[BASE].steps->id));
      add_known (run, &evidence, "new_step", msp_int32 (first[NEW].steps->id));
    }
  if (self->sides->choice == CHOICE_RANKS)
    add_known (run, &evidence, "pipeline_stage", msp_int32 (first[NEW].summary->traits.stage));

  add_known (run, &evidence, "base_step_us", us_cell (time->total.sides[BASE].total_ns));
  add_known (run, &evidence, "new_step_us", us_cell (time->total.sides[NEW].total_ns));
  add_known (run, &evidence, "diff_us", us_cell (self->gap_ns));
  add_known (run, &evidence, "diff_share",
             msp_real (fabs (self->gap_ns) / time->total.sides[BASE].total_ns));
  add_known (run, &evidence, "compute_diff_us", us_cell (change_ns (&time->compute)));
  add_known (run, &evidence, "communication_diff_us", us_cell (change_ns (&time->communication)));
  add_known (run, &evidence, "peer_wait_diff_us", us_cell (change_ns (&time->peer_wait)));
  add_known (run, &evidence, "idle_diff_us", us_cell (change_ns (&time->idle)));

  if (msp_equals (cause_id (self), "compare.cause.kernel"))
    {
      const Figure *kernel = self->kernel.sides;

      add_known (run, &evidence, "kernel", msp_text (self->kernel.key.name));
      add_known (run, &evidence, "base_kernel_us", us_cell (kernel[BASE].total_ns));
      add_known (run, &evidence, "new_kernel_us", us_cell (kernel[NEW].total_ns));
      add_known (run, &evidence, "base_kernel_calls", msp_real (kernel[BASE].calls));
      add_known (run, &evidence, "new_kernel_calls", msp_real (kernel[NEW].calls));
    }
  return evidence;
}

void
report_verdict (Figures *figures)
{
  Verdict self = judge (figures);
  const Sides *sides = self.sides;
  Evidence evidence = gather_evidence (&self);
  MSP_VEC (int32_t) ranks = { 0 };
  bool is_slower_run =
      compares_runs (sides) && self.is_notable && self.gap_ns > 0 && !self.has_unmarked_steps;

  for (size_t i = 0; i < sides->pairs.count; i++)
    if (sides->pairs.items[i].sides[NEW].summary->profile->rank != MSP_NULL_I32)
      MSP_PUSH (self.run, &ranks, sides->pairs.items[i].sides[NEW].summary->profile->rank);

  msp_add_finding (self.run,
                   (MspFinding){
                       .id = "compare.difference",
                       .severity = is_slower_run ? MSP_SEVERITY_LOW : MSP_SEVERITY_INFO,
                       .ranks = ranks.items,
                       .n_ranks = (uint32_t)ranks.count,
                       .steps = &sides->pairs.items[0].sides[NEW].steps->id,
                       .n_steps = sides->choice == CHOICE_STEPS,
                       .table = "step_time",
                       .title = write_title (&self),
                       .remedy = write_remedy (&self),
                   },
                   evidence.items, (uint32_t)evidence.count);
}
