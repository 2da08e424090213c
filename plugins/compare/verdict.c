#include "verdict.h"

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

/* The ranks of one job wait for each other, so only their own work tells them apart. */
static void
find_gap (Verdict *self, const Figures *figures)
{
  const StepTime *time = &self->time;
  bool is_split = !isnan (change_ns (&time->compute));
  bool counts_communication = self->sides->choice != CHOICE_RANKS || !is_split;
  NoiseTest test = new_noise_test (figures, 1);

  self->gap = test_change (&test, counts_communication ? &time->total : &time->own_work);
  self->gap_ns = change_ns (&self->gap.entry);
  self->gap_share = self->gap_ns / time->total.sides[BASE].total_ns;
  self->is_notable =
      self->gap_ns != 0
      && fabs (self->gap_share) >= msp_number_at (msp_settings (self->run), "notable-share");
  self->needs_cause = (self->gap.is_real && !self->sides->is_one_capture)
                      || (self->is_notable && !is_noise (&self->gap));
  if (!is_split)
    return;

  add_part (self, "compute", &time->compute);
  add_part (self, "idle", &time->idle);
  if (counts_communication)
    add_part (self, "communication", &time->communication);
  msp_sort (self->run, self->parts.items, self->parts.count, sizeof (Part),
            self->gap_ns >= 0 ? compare_growing_first : compare_shrinking_first);
}

/* Whether, on both sides, most kernel time is in kernels that the other side never runs. */
static bool
runs_other_kernels (const Changes *kernels)
{
  double unshared_lead_ns[SIDE_COUNT] = { 0 };

  for (size_t i = 0; i < kernels->count; i++)
    {
      const Entry *entry = &kernels->items[i].entry;
      bool is_shared = entry->sides[BASE].calls > 0 && entry->sides[NEW].calls > 0;

      for (Side side = BASE; side < SIDE_COUNT; side++)
        unshared_lead_ns[side] += entry->sides[side].total_ns * (is_shared ? -1 : 1);
    }
  return unshared_lead_ns[BASE] > 0 && unshared_lead_ns[NEW] > 0;
}

/* The leading change, if it is no noise and holds @least_ns of the change in compute. */
static Change
pick_leader (Changes changes, double direction, double least_ns)
{
  if (changes.count == 0 || is_noise (&changes.items[0])
      || !(change_ns (&changes.items[0].entry) * direction > least_ns))
    return (Change){ 0 };
  return changes.items[0];
}

static Change
pick_caller (const Figures *figures, Section section, double direction, double least_ns)
{
  return both_record (figures, section)
             ? pick_leader (list_changes (figures, section, direction), direction, least_ns)
             : (Change){ 0 };
}

/* One module is named if it holds half of @explained_ns; else the class of modules. */
static void
find_callers (Verdict *self, const Figures *figures, double explained_ns)
{
  double direction = copysign (1, explained_ns);
  double size_ns = fabs (explained_ns);

  self->operation = pick_caller (figures, SECTION_OPERATORS, direction, size_ns / 10);
  self->module = pick_caller (figures, SECTION_MODULES, direction, size_ns / 2);
  if (self->module.entry.key.name == NULL)
    self->module = pick_caller (figures, SECTION_MODULE_CLASSES, direction, size_ns / 10);
}

/* A kernel is named where compute leads the gap. Between runs it is also named where it alone
 * really changed, since a noisy step can hide that. */
static void
find_culprits (Verdict *self, const Figures *figures)
{
  Section section = kernel_section (figures, SECTION_KERNEL_TYPES);
  double compute_ns = change_ns (&self->time.compute);
  bool compute_leads = self->needs_cause && self->parts.count > 0
                       && msp_equals (self->parts.items[0].name, "compute");

  if (section == SECTION_COUNT)
    return;
  self->kernels = list_changes (figures, section, compute_leads ? compute_ns : 0);
  self->runs_other_kernels = runs_other_kernels (&self->kernels);
  if (self->kernels.count == 0)
    return;
  /* Operators and modules keep their names from one stack to another. */
  if (self->runs_other_kernels)
    {
      if (compute_leads)
        find_callers (self, figures, compute_ns);
      return;
    }

  const Change *first = &self->kernels.items[0];
  double direction = copysign (1, compute_leads ? compute_ns : change_ns (&first->entry));
  double floor_ns = msp_number_at (msp_settings (self->run), "noise-floor")
                    * self->time.total.sides[BASE].total_ns;

  if (compute_leads || (first->is_real && !self->sides->is_one_capture))
    self->kernel = pick_leader (self->kernels, direction, compute_leads ? 0 : floor_ns);
  if (self->kernel.entry.key.name != NULL)
    find_callers (self, figures, change_ns (&self->kernel.entry));
}

/* Means hide it when one rank holds up the others. */
static const Pair *
find_lone_pair (const Verdict *self)
{
  const Sides *sides = self->sides;
  const Pair *most = find_most_changed_pair (sides);
  double most_ns = own_change_ns (sides, most);
  double others_ns = -most_ns;

  if (sides->pairs.count < 2 || !self->needs_cause || most_ns / self->gap_ns < 0.5)
    return NULL;
  for (size_t i = 0; i < sides->pairs.count; i++)
    others_ns += own_change_ns (sides, &sides->pairs.items[i]);
  return others_ns / (double)(sides->pairs.count - 1) / most_ns < 0.5 ? most : NULL;
}

static Gate
check_gate (const Verdict *self)
{
  double limit = msp_number_at (msp_settings (self->run), "max-regression");

  if (isnan (limit))
    return GATE_UNSET;
  if (self->sides->is_one_capture)
    return GATE_NOT_APPLICABLE;
  if (!(self->gap_share > limit))
    return GATE_PASSED;
  return self->gap.is_real ? GATE_FAILED : GATE_UNDECIDED;
}

Verdict
judge (Figures *figures)
{
  Verdict self = { figures->run, figures->sides, find_step_time (figures) };

  for (size_t i = 0; i < self.sides->pairs.count; i++)
    for (Side side = BASE; side < SIDE_COUNT; side++)
      {
        const Member *member = &self.sides->pairs.items[i].sides[side];

        self.is_damaged |= member->summary->profile->damage_count > 0;
        self.has_unmarked_steps |= member->steps[0].id == MSP_NULL_I32;
      }
  find_gap (&self, figures);
  find_culprits (&self, figures);
  self.lone_pair = find_lone_pair (&self);
  self.gate = check_gate (&self);
  return self;
}

MspSeverity
find_severity (const Verdict *self)
{
  if (self->gate == GATE_FAILED)
    return MSP_SEVERITY_HIGH;
  if (self->sides->is_one_capture || self->gate == GATE_PASSED || self->gap_ns <= 0
      || self->has_unmarked_steps || is_noise (&self->gap))
    return MSP_SEVERITY_INFO;
  if (self->gap.is_real)
    return self->is_notable ? MSP_SEVERITY_MEDIUM : MSP_SEVERITY_LOW;
  return self->is_notable || self->gate == GATE_UNDECIDED ? MSP_SEVERITY_LOW : MSP_SEVERITY_INFO;
}

double
find_recoverable_ns (const Verdict *self)
{
  double kernel_ns = change_ns (&self->kernel.entry);

  if (find_severity (self) == MSP_SEVERITY_INFO || !self->gap.is_real || !self->kernel.is_real
      || self->kernel.kind != KIND_DURATION || kernel_ns < self->gap_ns / 2)
    return NAN;
  return fmin (kernel_ns, self->gap_ns);
}
