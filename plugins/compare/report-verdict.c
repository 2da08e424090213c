/* The finding. Its texts are put together from catalogue sentences. Names from a profile go only
 * into the evidence, from which the report fills the sentences in. */
#include "report.h"
#include "verdict.h"

#include <string.h>

#define NAMED_KERNELS 3
#define MAX_NAME_BYTES 80
/* A kernel that holds less of the gap would lead the title astray. */
#define TITLE_KERNEL_SHARE 0.25

static const char *const choice_names[] = {
  [CHOICE_BASELINE] = "baseline",
  [CHOICE_PREVIOUS_CAPTURE] = "previous-capture",
  [CHOICE_RANKS] = "ranks",
  [CHOICE_STEPS] = "steps",
  [CHOICE_GIVEN_STEPS] = "given-steps",
};

static const char *const gate_names[] = {
  [GATE_PASSED] = "passed",
  [GATE_FAILED] = "failed",
  [GATE_UNDECIDED] = "undecided",
  [GATE_NOT_APPLICABLE] = "not-applicable",
};

typedef struct {
  MspRun *run;
  const Verdict *verdict;
  MspBuffer remedy;
  MSP_VEC (MspField) evidence;
} Writer;

static void
append_text (MspRun *run, MspBuffer *buffer, const char *id, const MspField *fields,
             uint32_t n_fields)
{
  const char *text = run->host->text (run, id, fields, n_fields);

  msp_append (run, buffer, "%s", text != NULL ? text : id);
}

static void
say (Writer *self, const char *topic, const char *name)
{
  if (self->remedy.length > 0)
    append_text (self->run, &self->remedy, "compare.between-sentences", NULL, 0);
  append_text (self->run, &self->remedy, msp_format (self->run, "compare.%s.%s", topic, name), NULL,
               0);
}

static void
note (Writer *self, const char *name, MspCell value)
{
  if (value.type != MSP_TYPE_NULL)
    MSP_PUSH (self->run, &self->evidence, (MspField){ name, value });
}

static const char *
title_id (const Verdict *verdict)
{
  const Sides *sides = verdict->sides;
  const char *variant = sides->stages_are_unknown ? ".any-stage" : "";
  bool has_direction = sides->choice != CHOICE_RANKS && sides->choice != CHOICE_STEPS;

  if (has_direction && verdict->gap_ns == 0)
    variant = ".equal";
  else if (has_direction)
    variant = verdict->gap_ns > 0 ? ".longer" : ".shorter";
  return msp_format (verdict->run, "compare.title.%s%s", choice_names[sides->choice], variant);
}

static const char *
write_title (const Verdict *verdict)
{
  MspRun *run = verdict->run;
  const char *span_id = verdict->has_unmarked_steps ? "compare.span.capture" : "compare.span.step";
  MspBuffer title = { 0 };

  append_text (run, &title, title_id (verdict),
               MSP_FIELDS ({ "span", msp_text (run->host->text (run, span_id, NULL, 0)) },
                           { "gap_us", us_cell (fabs (verdict->gap_ns)) }));
  if (is_noise (&verdict->gap) && verdict->gap_ns != 0)
    append_text (run, &title, "compare.within-noise", NULL, 0);

  for (size_t i = 0; i < verdict->parts.count; i++)
    {
      const Part *part = &verdict->parts.items[i];

      append_text (run, &title, i == 0 ? "compare.before-parts" : "compare.between-parts", NULL, 0);
      append_text (run, &title, msp_format (run, "compare.part.%s", part->name),
                   MSP_FIELDS ({ "sign", msp_text (part->change_ns < 0 ? "-" : "+") },
                               { "size_us", us_cell (fabs (part->change_ns)) }));
    }
  if (verdict->kernel.is_real
      && fabs (change_ns (&verdict->kernel.entry)) >= TITLE_KERNEL_SHARE * fabs (verdict->gap_ns))
    append_text (run, &title, "compare.title.kernel", NULL, 0);
  return title.text;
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

static void
note_figures (Writer *self)
{
  const Verdict *verdict = self->verdict;
  const Sides *sides = verdict->sides;
  const StepTime *time = &verdict->time;
  const Member *first = sides->pairs.items[0].sides;

  note (self, "base", msp_text (choice_names[sides->choice]));
  note (self, "pair_count", msp_int ((int64_t)sides->pairs.count));
  if (sides->pairs.count == 1)
    {
      note (self, "base_profile", name_profile (self->run, first[BASE].summary->profile));
      note (self, "new_profile", name_profile (self->run, first[NEW].summary->profile));
    }
  if (sides->choice == CHOICE_STEPS || sides->steps_are_given)
    {
      note (self, "base_step", msp_int32 (first[BASE].steps->id));
      note (self, "new_step", msp_int32 (first[NEW].steps->id));
    }
  if (sides->choice == CHOICE_RANKS)
    note (self, "pipeline_stage", msp_int32 (first[NEW].summary->traits.stage));

  note (self, "base_step_us", us_cell (time->total.sides[BASE].total_ns));
  note (self, "new_step_us", us_cell (time->total.sides[NEW].total_ns));
  note (self, "diff_us", us_cell (verdict->gap_ns));
  note (self, "diff_share", msp_real (fabs (verdict->gap_share)));
  note (self, "compute_diff_us", us_cell (change_ns (&time->compute)));
  note (self, "communication_diff_us", us_cell (change_ns (&time->communication)));
  note (self, "peer_wait_diff_us", us_cell (change_ns (&time->peer_wait)));
  note (self, "idle_diff_us", us_cell (change_ns (&time->idle)));
}

/* No two runs take the same time to the nanosecond. */
static bool
is_same_recording (const Verdict *verdict)
{
  return verdict->sides->choice == CHOICE_BASELINE && verdict->gap_ns == 0
         && change_ns (&verdict->time.compute) == 0;
}

static void
say_how_sure (Writer *self)
{
  const Verdict *verdict = self->verdict;

  if (!isnan (verdict->gap.margin_ns))
    {
      note (self, "margin_us", us_cell (verdict->gap.margin_ns));
      note (self, "is_real", msp_bool (verdict->gap.is_real));
      note (self, "confidence", msp_real (msp_number_at (msp_settings (self->run), "confidence")));
    }
  if (is_same_recording (verdict))
    say (self, "doubt", "identical");
  else if (!isnan (verdict->gap.margin_ns))
    say (self, "noise", verdict->gap.is_real ? "beyond" : "within");
  else if (verdict->has_unmarked_steps)
    say (self, "doubt", "no-step-marks");
  else if (verdict->sides->choice != CHOICE_STEPS)
    say (self, "doubt", "one-step");

  if (verdict->gate == GATE_UNSET)
    return;
  note (self, "gate", msp_text (gate_names[verdict->gate]));
  note (self, "max_regression",
        msp_real (msp_number_at (msp_settings (self->run), "max-regression")));
  say (self, "gate", gate_names[verdict->gate]);
  if (verdict->gate == GATE_UNDECIDED)
    msp_add_note (self->run, MSP_NOTE_WARNING, "compare.gate-undecided", NULL, 0);
}

/* NULL if what is said of noise or of a kernel says it all. */
static const char *
find_cause (const Verdict *verdict)
{
  if (is_same_recording (verdict))
    return NULL;
  if (verdict->runs_other_kernels)
    return "other-kernels";
  if (!verdict->needs_cause && verdict->sides->choice == CHOICE_RANKS && !verdict->is_notable)
    return "small-ranks";
  if (!verdict->needs_cause)
    return is_noise (&verdict->gap) ? NULL : "small";
  if (verdict->parts.count == 0)
    return isnan (change_ns (&verdict->time.compute)) ? "unknown" : "small";

  const Part *top = &verdict->parts.items[0];
  double wait_change_ns = change_ns (&verdict->time.peer_wait);

  if (msp_equals (top->name, "compute") && verdict->kernels.count > 0)
    return verdict->kernel.entry.key.name != NULL ? "kernel" : "all-kernels";
  if (verdict->gap_ns < 0)
    return "shorter";
  if (msp_equals (top->name, "communication") && verdict->lone_pair != NULL
      && !(wait_change_ns * 2 <= top->change_ns))
    return "one-rank";
  if (msp_equals (top->name, "communication") && !isnan (wait_change_ns))
    return wait_change_ns * 2 > top->change_ns ? "waiting" : "transfer";
  return top->name;
}

/* The names of GPU kernels fill a screen. */
static const char *
shorten (MspRun *run, const char *name)
{
  int length = MAX_NAME_BYTES;

  if (strlen (name) <= MAX_NAME_BYTES)
    return name;
  while (((unsigned char)name[length] & 0xc0) == 0x80)
    length--;
  return msp_format (run, "%.*s…", length, name);
}

static void
say_where (Writer *self, const char *level, const Change *change)
{
  MspRun *run = self->run;

  if (change->entry.key.name == NULL)
    return;
  note (self, level, msp_text (change->entry.key.name));
  note (self, msp_format (run, "base_%s_us", level), us_cell (change->entry.sides[BASE].total_ns));
  note (self, msp_format (run, "new_%s_us", level), us_cell (change->entry.sides[NEW].total_ns));
  say (self, "where", level);
}

/* Between the ranks of one run nothing is new and nothing vanishes. */
static const char *
word_change (const Writer *self, ChangeKind kind)
{
  bool is_one_sided = kind == KIND_NEW || kind == KIND_VANISHED;

  return self->verdict->sides->choice == CHOICE_RANKS && is_one_sided
             ? msp_format (self->run, "only-%s", change_kind_name (kind))
             : change_kind_name (kind);
}

static void
say_which_kernel (Writer *self)
{
  const Change *kernel = &self->verdict->kernel;

  if (kernel->entry.key.name == NULL)
    return;
  note (self, "kernel", msp_text (shorten (self->run, kernel->entry.key.name)));
  note (self, "kernel_change", msp_text (change_kind_name (kernel->kind)));
  note (self, "base_kernel_us", us_cell (kernel->entry.sides[BASE].total_ns));
  note (self, "new_kernel_us", us_cell (kernel->entry.sides[NEW].total_ns));
  note (self, "base_kernel_calls", msp_real (kernel->entry.sides[BASE].calls));
  note (self, "new_kernel_calls", msp_real (kernel->entry.sides[NEW].calls));
  if (kernel->kind == KIND_DURATION && change_ns (&kernel->entry) < 0)
    say (self, "kernel", "faster");
  else
    say (self, "kernel", word_change (self, kernel->kind));
}

static void
say_kernels_of_kind (Writer *self, ChangeKind kind)
{
  const Changes *kernels = &self->verdict->kernels;
  const char *name = change_kind_name (kind);
  MspBuffer list = { 0 };
  int64_t count = 0;

  for (const Change *kernel = kernels->items; kernel < kernels->items + kernels->count; kernel++)
    if (kernel->kind == kind && count++ < NAMED_KERNELS)
      {
        msp_append_item (self->run, &list, ", ", shorten (self->run, kernel->entry.key.name));
        /* A type that moved to another core both vanishes and is new. */
        if (kind != KIND_RESHAPED && kernel->entry.key.detail != NULL)
          msp_append (self->run, &list, " (%s)", kernel->entry.key.detail);
      }
  if (count == 0)
    return;
  if (count > NAMED_KERNELS)
    msp_append (self->run, &list, ", …");
  note (self, msp_format (self->run, "%s_kernels", name), msp_text (list.text));
  note (self, msp_format (self->run, "%s_kernel_count", name), msp_int (count));
  say (self, "kernels", word_change (self, kind));
}

static void
say_why (Writer *self)
{
  const Verdict *verdict = self->verdict;
  const char *cause = find_cause (verdict);

  if (cause != NULL)
    say (self, "cause", cause);
  if (verdict->lone_pair != NULL)
    {
      note (self, "changed_profile",
            name_profile (self->run, verdict->lone_pair->sides[NEW].summary->profile));
      note (self, "changed_profile_diff_us",
            us_cell (own_change_ns (verdict->sides, verdict->lone_pair)));
      say (self, "where", "profile");
    }
  say_which_kernel (self);
  say_where (self, "operator", &verdict->operation);
  say_where (self, "module", &verdict->module);
  if (verdict->runs_other_kernels)
    return;
  say_kernels_of_kind (self, KIND_NEW);
  say_kernels_of_kind (self, KIND_VANISHED);
  say_kernels_of_kind (self, KIND_RESHAPED);
}

void
report_verdict (Figures *figures)
{
  Verdict verdict = judge (figures);
  const Sides *sides = verdict.sides;
  Writer self = { figures->run, &verdict };
  MSP_VEC (int32_t) ranks = { 0 };

  note_figures (&self);
  if (sides->stages_are_unknown)
    say (&self, "doubt", "stages");
  say_how_sure (&self);
  say_why (&self);
  if (sides->uses_device_span)
    say (&self, "doubt", "device-span");
  if (verdict.is_damaged)
    say (&self, "doubt", "damage");

  for (size_t i = 0; i < sides->pairs.count; i++)
    if (sides->pairs.items[i].sides[NEW].summary->profile->rank != MSP_NULL_I32)
      MSP_PUSH (self.run, &ranks, sides->pairs.items[i].sides[NEW].summary->profile->rank);

  msp_add_finding (self.run,
                   (MspFinding){
                       .id = "compare.difference",
                       .severity = find_severity (&verdict),
                       .recoverable_us = us_cell (find_recoverable_ns (&verdict)),
                       .ranks = ranks.items,
                       .n_ranks = (uint32_t)ranks.count,
                       .steps = &sides->pairs.items[0].sides[NEW].steps->id,
                       .n_steps = sides->choice == CHOICE_STEPS || sides->steps_are_given,
                       .table = "step_time",
                       .title = write_title (&verdict),
                       .remedy = self.remedy.text,
                   },
                   self.evidence.items, (uint32_t)self.evidence.count);
}
