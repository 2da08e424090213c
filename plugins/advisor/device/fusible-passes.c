/* Consecutive memory-bound vector kernels that pass over one large tensor. Fused, they would read
 * it once and write it once. Profiles record shapes and no addresses, so a tensor is known by its
 * number of elements. */
#include "device.h"
#include "fusible.h"
#include "gain.h"
#include "names.h"
#include "source.h"
#include "tensors.h"

#include <math.h>

/* What one call of a group of kernels moves. */
typedef struct {
  Tensor tensor; /* its largest input; absent unless the group can be part of a chain */
  double read_bytes;
  double written_bytes;
  double passed_on_bytes; /* of its output that is as large as @tensor */
} Pass;

typedef struct {
  MSP_VEC (int32_t) members; /* rows of `kernels` */
  int64_t longest_ns;
  int64_t interrupted_ns; /* by other work since the last member */
} Chain;

typedef struct {
  int32_t kernel;
  double share;
} Loss;

/* All chains over tensors of one size. */
typedef struct {
  Tensor tensor;
  MSP_VEC (Loss) losses;
  int64_t kernel_ns;
  int64_t lost_ns;
  Fusibles sequences;
} Family;

typedef struct {
  const Study *study;
  const Device *device;
  MSP_VEC (Pass) passes; /* the first is that of all groups that cannot be part of a chain */
  uint32_t *pass_of_group;
  double max_interruption_share;
  MspIndex family_index;
  MSP_VEC (Family) families;
  MSP_VEC (int32_t) sequence_key; /* scratch */
  MspIndex sequence_index;
  MSP_VEC (size_t) sequence_positions; /* within their families */
} Search;

static bool
waits_for_memory (const KernelGroup *group, double min_ratio)
{
  const double *ratio = group->pipes.ratio;
  double memory_ratio = fmax (ratio[PIPE_VECTOR_MTE2], ratio[PIPE_VECTOR_MTE3]);

  /* Without counters: element-wise work on a large tensor nearly always does. */
  return group->measured_count == 0
         || (memory_ratio >= min_ratio && memory_ratio >= ratio[PIPE_VEC]);
}

static Pass
measure_pass (const Study *study, const KernelKind *kind)
{
  Tensors inputs = tensors_open (study, kind->input_shapes, kind->input_types);
  Tensors outputs = tensors_open (study, kind->output_shapes, kind->output_types);
  Pass pass = { 0 };

  for (Tensor input; tensors_next (&inputs, &input);)
    {
      pass.read_bytes += input.size_bytes;
      if (input.size_bytes > pass.tensor.size_bytes)
        pass.tensor = input;
    }
  for (Tensor output; tensors_next (&outputs, &output);)
    {
      pass.written_bytes += output.size_bytes;
      if (output.elements == pass.tensor.elements)
        pass.passed_on_bytes = output.size_bytes;
    }
  /* GPU traces record no outputs; an element-wise kernel writes as much as its largest input. */
  if (kind->output_shapes == MSP_NULL_TEXT)
    pass.written_bytes = pass.passed_on_bytes = pass.tensor.size_bytes;
  return pass;
}

/* Groups that differ only in their names move the same. */
static uint32_t
find_pass (Search *search, MspIndex *index, const KernelKind *kind)
{
  MspTextId key[] = { kind->input_shapes, kind->input_types, kind->output_shapes,
                      kind->output_types };
  size_t position = 1 + msp_index_add (search->study->run, index, key, sizeof key);

  if (position == search->passes.count)
    MSP_PUSH (search->study->run, &search->passes, measure_pass (search->study, kind));
  return (uint32_t)position;
}

static void
measure_passes (Check *check, Search *search)
{
  const Study *study = check->study;
  const Device *device = search->device;
  NameFilter cores = name_filter_new (study, check_list (check, "passes.cores"));
  NameFilter gpu_kernels = name_filter_new (study, check_list (check, "passes.gpu_kernels"));
  NameFilter ignored = name_filter_new (study, check_list (check, "passes.ignored_types"));
  double min_ratio = check_number (check, "passes.min_memory_ratio");
  double min_bytes = check_number (check, "passes.min_tensor_bytes");
  MspIndex index = { 0 };

  MSP_PUSH (study->run, &search->passes, (Pass){ 0 });
  search->pass_of_group = MSP_NEW (study->run, uint32_t, device->groups.count);
  for (size_t i = 0; i < device->groups.count; i++)
    {
      const KernelGroup *group = &device->groups.items[i];

      if (group->kind.input_shapes == MSP_NULL_TEXT || group->communicates
          || !waits_for_memory (group, min_ratio)
          || !(name_filter_accepts (&cores, group->kind.core)
               || name_filter_accepts (&gpu_kernels, group->kind.name))
          || name_filter_accepts (&ignored, group->kind.type))
        continue;

      uint32_t position = find_pass (search, &index, &group->kind);
      if (search->passes.items[position].tensor.size_bytes >= min_bytes)
        search->pass_of_group[i] = position;
    }
  msp_index_clear (study->run, &index);
}

static const Pass *
pass_of (const Search *search, int32_t kernel)
{
  return &search->passes.items[search->pass_of_group[search->device->group_of[kernel]]];
}

/* The fused kernel still moves every other tensor, at the chain's own bandwidth, and still does all
 * of the arithmetic. */
static double
fused_ns (const Search *search, const Chain *chain, int64_t chain_ns)
{
  const Device *device = search->device;
  double moved_bytes = 0;
  double spared_bytes = 0;
  double unwritten_bytes = 0;
  double arithmetic_ns = 0;

  for (size_t i = 0; i < chain->members.count; i++)
    {
      int32_t row = chain->members.items[i];
      const Pass *pass = pass_of (search, row);

      moved_bytes += pass->read_bytes + pass->written_bytes;
      spared_bytes += i > 0 ? pass->tensor.size_bytes + unwritten_bytes : 0;
      unwritten_bytes = pass->passed_on_bytes;
      if (device->pipes != NULL)
        arithmetic_ns +=
            device->pipes[row].ratio[PIPE_VEC] * (double)search->study->kernels.dur_ns[row];
    }
  return fmax ((double)chain_ns * (1 - spared_bytes / moved_bytes), arithmetic_ns);
}

static Family *
find_family (Search *search, const Tensor *tensor)
{
  MspRun *run = search->study->run;
  size_t number =
      msp_index_add (run, &search->family_index, &tensor->elements, sizeof tensor->elements);

  if (number == search->families.count)
    MSP_PUSH (run, &search->families, (Family){ *tensor });
  return &search->families.items[number];
}

static Fusible *
find_sequence (Search *search, Family *family, const Chain *chain)
{
  MspRun *run = search->study->run;
  const int32_t *rows = chain->members.items;

  search->sequence_key.count = 0;
  for (size_t i = 0; i < chain->members.count; i++)
    MSP_PUSH (run, &search->sequence_key, search->device->group_of[rows[i]]);

  size_t number = msp_index_add (run, &search->sequence_index, search->sequence_key.items,
                                 chain->members.count * sizeof (int32_t));
  if (number == search->sequence_positions.count)
    {
      MSP_PUSH (run, &search->sequence_positions, family->sequences.count);
      MSP_PUSH (
          run, &family->sequences,
          fusible_new ("passes", &pass_of (search, rows[0])->tensor, rows, chain->members.count));
    }
  return &family->sequences.items[search->sequence_positions.items[number]];
}

static void
record_chain (Search *search, const Chain *chain)
{
  const MspKernelView *kernels = &search->study->kernels;
  int32_t first = chain->members.items[0];
  int32_t last = chain->members.items[chain->members.count - 1];
  Family *family = find_family (search, &pass_of (search, first)->tensor);
  Fusible *sequence = find_sequence (search, family, chain);
  int64_t chain_ns = 0;

  for (size_t i = 0; i < chain->members.count; i++)
    chain_ns += kernels->dur_ns[chain->members.items[i]];

  double share = fmax (1 - fused_ns (search, chain, chain_ns) / (double)chain_ns, 0);
  int64_t lost_ns = llround (share * (double)chain_ns);
  for (size_t i = 0; i < chain->members.count; i++)
    MSP_PUSH (search->study->run, &family->losses, (Loss){ chain->members.items[i], share });
  family->kernel_ns += chain_ns;
  family->lost_ns += lost_ns;
  sequence->count++;
  sequence->wall_ns += kernels->start_ns[last] + kernels->dur_ns[last] - kernels->start_ns[first];
  sequence->kernel_ns += chain_ns;
  sequence->lost_ns += lost_ns;
}

static void
end_chain (Search *search, Chain *chain)
{
  if (chain->members.count > 1)
    record_chain (search, chain);
  chain->members.count = 0;
  chain->longest_ns = 0;
}

/* One kernel called twice running is a loop over several tensors. A member that dwarfs the chain
 * shows that those before it touched only a part of the tensor. */
static bool
continues (const Search *search, const Chain *chain, int32_t row)
{
  const MspKernelView *kernels = &search->study->kernels;
  int32_t last = chain->members.items[chain->members.count - 1];

  return pass_of (search, row)->tensor.elements == pass_of (search, last)->tensor.elements
         && search->device->group_of[row] != search->device->group_of[last]
         && kernels->step_row[row] == kernels->step_row[last]
         && (double)chain->interrupted_ns
                <= search->max_interruption_share * (double)chain->longest_ns
         && (double)chain->longest_ns
                > search->max_interruption_share * (double)kernels->dur_ns[row];
}

static void
add_kernel (Search *search, Chain *chain, int32_t row)
{
  int64_t dur_ns = search->study->kernels.dur_ns[row];
  bool is_slight = (double)dur_ns <= search->max_interruption_share * (double)chain->longest_ns;
  bool is_open =
      (double)chain->interrupted_ns <= search->max_interruption_share * (double)chain->longest_ns;

  if (pass_of (search, row)->tensor.elements == 0 || (is_slight && is_open))
    {
      chain->interrupted_ns += dur_ns;
      return;
    }
  if (chain->members.count > 0 && !continues (search, chain, row))
    end_chain (search, chain);
  MSP_PUSH (search->study->run, &chain->members, row);
  chain->longest_ns = MSP_MAX (chain->longest_ns, dur_ns);
  chain->interrupted_ns = 0;
}

/* Communication interrupts a chain only where the kernels wait for it. */
static void
find_chains (Search *search)
{
  const Study *study = search->study;
  const MspKernelView *kernels = &study->kernels;
  Chain chain = { 0 };

  for (int32_t i = 0; i < kernels->count && kernels->start_ns[i] != MSP_NULL_I64; i++)
    if (search->device->group_of[i] != MSP_NO_ROW)
      add_kernel (search, &chain, i);
    else if (kernels->kind[i] == MSP_KERNEL_COMMUNICATION && chain.members.count > 0
             && msp_intervals_cover_ns (&study->compute, kernels->start_ns[i], kernels->dur_ns[i])
                    == 0)
      chain.interrupted_ns += known_ns (kernels->dur_ns[i]);
  end_chain (search, &chain);
}

static void
report_family (Check *check, Family *family)
{
  const Study *study = check->study;
  double *lost_share = MSP_NEW (study->run, double, study->kernels.count);

  for (size_t i = 0; i < family->losses.count; i++)
    {
      lost_share[family->losses.items[i].kernel] = family->losses.items[i].share;
      check_mark_step (check, study->kernels.step_row[family->losses.items[i].kernel]);
    }
  fusibles_sort (study->run, family->sequences.items, family->sequences.count);

  const Fusible *worst = family->sequences.items;
  Advice advice = {
    .subject = msp_format (study->run, "passes %.0f", family->tensor.elements),
    .variant = msp_equals (study->profile->platform, "ascend") ? "passes" : "gpu-passes",
    .gain_ns = gain_of_kernel_shares_ns (study, lost_share),
    .severity = MSP_SEVERITY_LOW,
    .source = source_of_kernel (study, worst->rows[0]),
    .table = "fusible_sequences",
  };

  check_report (check, advice,
                MSP_FIELDS ({ "shape", msp_text (tensor_describe (study->run, worst->tensor)) },
                            { "sequence", msp_text (fusible_describe (study, worst)) },
                            { "kernels", msp_int ((int64_t)family->losses.count) },
                            { "time_us", msp_us (family->kernel_ns) },
                            { "per_step_us", study_per_step_us (study, family->kernel_ns) }));
  msp_free (study->run, lost_share);
}

void
find_repeated_passes (Check *check, Fusibles *found)
{
  const Study *study = check->study;
  double min_share = check_number (check, "passes.min_share");
  Search search = {
    .study = study,
    .device = device_of (study),
    .max_interruption_share = check_number (check, "passes.max_interruption_share"),
  };

  measure_passes (check, &search);
  find_chains (&search);
  for (size_t i = 0; i < search.families.count; i++)
    {
      Family *family = &search.families.items[i];

      if (!(study_share (study, family->lost_ns) > min_share))
        continue;
      report_family (check, family);
      for (size_t k = 0; k < family->sequences.count; k++)
        MSP_PUSH (study->run, found, family->sequences.items[k]);
    }
}
