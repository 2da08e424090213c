/* aicore-cube, aicore-fa and aicore-vector: how far the busiest pipe of each group of kernels is
 * from the ratio at which it would bound them. */
#include "headroom.h"

#include "alignment.h"
#include "bill.h"
#include "device/rules.h"
#include "names.h"
#include "tensors.h"

#include <math.h>

#define ALL_VECTOR_PIPES "vec_mte2_mte3"

typedef enum {
  VERDICT_HEADROOM,
  VERDICT_MISALIGNED,
  VERDICT_BOUND,
  VERDICT_COUNT,
} Verdict;

static const char *const verdict_names[] = { "headroom", "misaligned", "bound" };

typedef struct {
  Verdict verdict;
  const char *pipe;
  double ratio;
  double limit;
} Judgement;

typedef struct {
  const char *rule_id;
  const char *table;
  void (*drop_trivia) (Check *check, bool *is_chosen);
  bool (*is_misaligned) (Check *check, const KernelGroup *group);
} Unit;

static const MspColumnSpec columns[] = {
  CHARGE_COLUMNS,
  { "verdict", MSP_TYPE_TEXT },
  { "pipe", MSP_TYPE_TEXT },
  { "pipe_ratio", MSP_TYPE_F64 },
  { "bound_ratio", MSP_TYPE_F64 },
};

static double
count_elements (const Study *study, MspTextId shapes)
{
  Tensors tensors = tensors_open (study, shapes, MSP_NULL_TEXT);
  double elements = 0;

  for (Tensor tensor; tensors_next (&tensors, &tensor);)
    elements += tensor.elements;
  return elements;
}

static void
drop_small_volumes (Check *check, bool *is_chosen)
{
  const Study *study = check->study;
  const Device *device = device_of (study);
  double min_elements = check_number (check, "min_elements");

  for (size_t i = 0; i < device->groups.count; i++)
    {
      const KernelGroup *group = &device->groups.items[i];

      is_chosen[i] = is_chosen[i]
                     && (count_elements (study, group->kind.input_shapes)
                         + count_elements (study, group->kind.output_shapes))
                                * (double)group->tally.count
                            >= min_elements;
    }
}

static void
drop_rare_types (Check *check, bool *is_chosen)
{
  const Study *study = check->study;
  const Device *device = device_of (study);
  const KernelGroup *groups = device->groups.items;
  double *type_ns = MSP_NEW (study->run, double, study->kernels.strings->count);
  double min_ns = fmin (check_number (check, "min_type_share") * (double)device->all_kernels_ns,
                        check_number (check, "min_type_us") * 1e3);

  for (size_t i = 0; i < device->groups.count; i++)
    type_ns[groups[i].kind.type] += (double)groups[i].tally.total_ns;
  for (size_t i = 0; i < device->groups.count; i++)
    is_chosen[i] = is_chosen[i] && type_ns[groups[i].kind.type] >= min_ns;
  msp_free (study->run, type_ns);
}

static const Unit cube = { "aicore-cube", "cube_kernels", drop_small_volumes,
                           matmul_is_misaligned };
static const Unit attention = { "aicore-fa", "attention_kernels", NULL, attention_is_misaligned };
static const Unit vector = { "aicore-vector", "vector_kernels", drop_rare_types, NULL };

static bool *
choose_groups (Check *check, const Unit *unit)
{
  const Study *study = check->study;
  const Device *device = device_of (study);
  NameFilter cores = name_filter_new (study, check_list (check, "cores"));
  NameFilter types = name_filter_new (study, check_list (check, "types"));
  bool *is_chosen = MSP_NEW (study->run, bool, device->groups.count);

  for (size_t i = 0; i < device->groups.count; i++)
    {
      const KernelKind *kind = &device->groups.items[i].kind;

      is_chosen[i] =
          name_filter_accepts (&cores, kind->core) && name_filter_accepts (&types, kind->type);
    }
  if (unit->drop_trivia != NULL)
    unit->drop_trivia (check, is_chosen);
  return is_chosen;
}

const bool *
headroom_claims (Check *check)
{
  const Unit *const units[] = { &cube, &attention, &vector };
  const Study *study = check->study;
  size_t count = device_of (study)->groups.count;
  bool *is_claimed = MSP_NEW (study->run, bool, count);

  for (size_t i = 0; i < MSP_N_ELEMENTS (units); i++)
    {
      Check other = { study, units[i]->rule_id, msp_value_at (study->settings, units[i]->rule_id) };

      if (!msp_flag_at (other.settings, "enabled"))
        continue;

      const bool *is_chosen = choose_groups (&other, units[i]);
      for (size_t k = 0; k < count; k++)
        is_claimed[k] |= is_chosen[k];
    }
  return is_claimed;
}

/* NaN for a name that is no pipe's. */
static double
ratio_of (const Pipes *pipes, const char *name)
{
  Pipe pipe = pipe_by_name (name);

  if (msp_equals (name, ALL_VECTOR_PIPES))
    return pipes->ratio[PIPE_VEC] + pipes->ratio[PIPE_VECTOR_MTE2] + pipes->ratio[PIPE_VECTOR_MTE3];
  return pipe < PIPE_COUNT ? pipes->ratio[pipe] : NAN;
}

/* The first pipe that bounds the group, else the one nearest to its limit. */
static Judgement
judge_pipes (Check *check, const MspValue *limits, const Pipes *pipes)
{
  Judgement nearest = { VERDICT_HEADROOM, NULL, 0, 1 };

  for (uint32_t i = 0; i < limits->n_items && nearest.verdict != VERDICT_BOUND; i++)
    {
      const MspValue *limit = limits->items[i];
      double ratio = ratio_of (pipes, limit->key);
      bool is_pipe =
          msp_equals (limit->key, ALL_VECTOR_PIPES) || pipe_by_name (limit->key) < PIPE_COUNT;

      if (!is_pipe || !(limit->number > 0))
        check->bad_setting =
            msp_format (check->study->run, "%s.%s.%s", check->rule_id, limits->key, limit->key);
      else if (nearest.pipe == NULL || ratio / limit->number > nearest.ratio / nearest.limit)
        nearest = (Judgement){ ratio >= limit->number ? VERDICT_BOUND : VERDICT_HEADROOM,
                               limit->key, ratio, limit->number };
    }
  return nearest;
}

static Judgement
judge_group (Check *check, const Unit *unit, const KernelGroup *group)
{
  const Study *study = check->study;
  const char *type = study_text (study, group->kind.type);
  bool is_backward = msp_matches_pattern (msp_value_at (check->settings, "backward_types"), type);
  const MspValue *limits = check_map (check, is_backward ? "backward_bound_at" : "bound_at");
  Judgement judgement = judge_pipes (check, limits, &group->pipes);

  if (unit->is_misaligned != NULL && unit->is_misaligned (check, group))
    judgement.verdict = VERDICT_MISALIGNED;
  return judgement;
}

static void
emit_table (const Bill *bill, const Unit *unit, const Judgement *judgements,
            int64_t counts[VERDICT_COUNT])
{
  MspRun *run = bill->check->study->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, unit->table, MSP_TABLE_IN_REPORT, columns);
  int64_t limit = (int64_t)check_row_limit (bill->check, bill->charge_count);

  for (size_t i = 0; i < bill->charge_count; i++)
    {
      const Judgement *judgement = &judgements[bill->charges[i].number];

      if (counts[judgement->verdict]++ < limit)
        BILL_ADD_ROW (bill, table, &bill->charges[i], msp_text (verdict_names[judgement->verdict]),
                      msp_text (judgement->pipe), msp_real (judgement->ratio),
                      msp_real (judgement->limit));
    }
}

static const Charge *
find_charge (const Bill *bill, const Judgement *judgements, Verdict verdict)
{
  for (size_t i = 0; i < bill->charge_count; i++)
    if (judgements[bill->charges[i].number].verdict == verdict)
      return &bill->charges[i];
  return NULL;
}

static void
report_headroom (const Bill *bill, const Unit *unit, const Judgement *judgements,
                 const int64_t counts[VERDICT_COUNT])
{
  Check *check = bill->check;
  const Study *study = check->study;
  const Charge *worst = &bill->charges[0];
  const Judgement *judgement = &judgements[worst->number];
  const Charge *misaligned = find_charge (bill, judgements, VERDICT_MISALIGNED);
  Advice advice = bill_advise (bill, unit->table);
  MspBuffer more_advice = { 0 };

  if (misaligned != NULL)
    check_append_text (
        check, &more_advice, "misaligned",
        MSP_FIELDS (
            { "type", msp_text (study_text (study, misaligned->group->kind.type)) },
            { "shapes", msp_text (tensors_abridge (study, misaligned->group->kind.input_shapes)) },
            { "alignment", msp_int (llround (check_number (check, "alignment"))) }));
  advice.more_advice = more_advice.text;
  if (worst->lost_ns == 0)
    advice.variant = "saturated";
  else if ((double)worst->tally.max_ns < msp_number_at (check->settings, "short_kernel_us") * 1e3)
    advice.variant = "short";
  bill_report (bill, advice,
               MSP_FIELDS ({ "pipe", msp_text (judgement->pipe) },
                           { "pipe_share", msp_real (judgement->ratio) },
                           { "headroom_groups", msp_int (counts[VERDICT_HEADROOM]) },
                           { "misaligned_groups", msp_int (counts[VERDICT_MISALIGNED]) },
                           { "bound_groups", msp_int (counts[VERDICT_BOUND]) }));
}

/* Loads also poll for the peers' flags, so only arithmetic shows that such a kernel works. */
static double
arithmetic_ratio (const KernelGroup *group)
{
  return fmax (group->pipes.ratio[PIPE_MAC], group->pipes.ratio[PIPE_VEC]);
}

/* The ledger takes these kernels for compute, but they mostly transfer or wait for other ranks. */
static void
report_waiting (const Bill *bill)
{
  Advice advice = bill_advise (bill, NULL);

  advice.subject = advice.variant = "communicates";
  bill_report (
      bill, advice,
      MSP_FIELDS ({ "arithmetic_share", msp_real (arithmetic_ratio (bill->charges[0].group)) }));
}

static Bill
charge_kernels (Check *check, const Judgement *judgements, bool communicates)
{
  Bill bill = bill_open (check);

  for (int32_t i = 0; i < check->study->kernels.count; i++)
    {
      int32_t number = bill.device->group_of[i];

      if (number == MSP_NO_ROW || judgements[number].pipe == NULL)
        continue;

      const KernelGroup *group = &bill.device->groups.items[number];
      if (group->communicates == communicates)
        bill_add (&bill, i,
                  1
                      - (communicates ? arithmetic_ratio (group)
                                      : judgements[number].ratio / judgements[number].limit));
    }
  bill_close (&bill);
  return bill;
}

static void
check_waiting (Check *check, const Judgement *judgements)
{
  Bill bill = charge_kernels (check, judgements, true);

  if (bill.charge_count > 0)
    report_waiting (&bill);
  bill_clear (&bill);
}

static void
check_unit (Check *check, const Unit *unit)
{
  const Device *device = device_of (check->study);
  const bool *is_chosen = choose_groups (check, unit);
  Judgement *judgements = MSP_NEW (check->study->run, Judgement, device->groups.count);
  int64_t counts[VERDICT_COUNT] = { 0 };
  bool any_communicates = false;

  for (size_t i = 0; i < device->groups.count; i++)
    {
      const KernelGroup *group = &device->groups.items[i];

      if (!is_chosen[i] || group->measured_count == 0)
        continue;
      judgements[i] = judge_group (check, unit, group);
      any_communicates |= group->communicates;
    }

  if (any_communicates)
    check_waiting (check, judgements);

  Bill bill = charge_kernels (check, judgements, false);
  if (bill.charge_count > 0)
    emit_table (&bill, unit, judgements, counts);
  if (counts[VERDICT_HEADROOM] + counts[VERDICT_MISALIGNED] > 0)
    report_headroom (&bill, unit, judgements, counts);
  bill_clear (&bill);
  msp_free (check->study->run, judgements);
}

void
check_aicore_cube (Check *check)
{
  check_unit (check, &cube);
}

void
check_aicore_fa (Check *check)
{
  check_unit (check, &attention);
}

void
check_aicore_vector (Check *check)
{
  check_unit (check, &vector);
}
