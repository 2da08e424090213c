#include "sdk/sample/simulate/faults.h"

#include "sdk/sample/simulate/collective.h"
#include "sdk/sample/simulate/noise.h"

#include <math.h>

static int64_t
size_ns (const MspSampleFault *fault)
{
  return llround (fault->size * 1e6);
}

static double
size_share (const MspSampleFault *fault)
{
  return fault->size / 100;
}

static void
delay_loader (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->loader_delay_ns = size_ns (fault);
}

static void
collect_garbage (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->gc_ns = size_ns (fault);
}

static void
leak_memory (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->leaked_bytes = llround (fault->size * (1 << 20));
}

static void
empty_cache (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->free_memory_ns = size_ns (fault);
}

static void
compile_operators (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->compile_ns = size_ns (fault);
}

static void
log_launches (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->logging_ns = size_ns (fault);
}

static void
block_launches (const MspSampleFault *fault G_GNUC_UNUSED, Conditions *conditions)
{
  conditions->blocking_launches = true;
}

static void
fall_back_to_aicpu (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->aicpu_ns = size_ns (fault);
}

static void
unfuse_norm (const MspSampleFault *fault G_GNUC_UNUSED, Conditions *conditions)
{
  conditions->unfused_norm = true;
}

static void
add_layers (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->extra_layers = (int)ceil (fault->size);
}

static void
lengthen_sequences (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->extra_sequence = size_share (fault);
}

static void
slow_all_kernels (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->kernel_slowdown = size_share (fault);
}

static void
slow_kernel_type (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->kernel_slowdown = size_share (fault);
  conditions->kernel_type = fault->kernel_type;
}

static void
lower_clock (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->clock_drop = size_share (fault);
}

static void
misalign_transfers (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->links.misaligned_slowdown = size_share (fault);
}

static void
slow_link (const MspSampleFault *fault, Conditions *conditions)
{
  conditions->links.link_slowdown = size_share (fault);
  conditions->links.link_ends[0] = fault->rank;
  conditions->links.link_ends[1] = fault->peer;
}

typedef struct {
  MspSampleFaultKind kind;
  void (*apply) (const MspSampleFault *fault, Conditions *conditions);
} FaultRow;

#define MILLISECONDS(default_size) default_size, 1e6, "ms"
#define PERCENT(default_size) default_size, 1e5, "%"
#define NO_SIZE 0, 0, ""

static const FaultRow faults[] = {
  { { "slow-dataloader", MSP_SAMPLE_TARGET_RANKS, MILLISECONDS (30),
      "each batch takes this much longer to load" },
    delay_loader },
  { { "gc", MSP_SAMPLE_TARGET_RANK, MILLISECONDS (30),
      "Python collects garbage for this long in each step" },
    collect_garbage },
  { { "memory-ops", MSP_SAMPLE_TARGET_RANKS, MILLISECONDS (20),
      "each step frees device memory for this long" },
    empty_cache },
  { { "op-dispatch", MSP_SAMPLE_TARGET_RANKS, MILLISECONDS (2),
      "each forward operator is compiled for this long" },
    compile_operators },
  { { "env-vars", MSP_SAMPLE_TARGET_RANKS, MILLISECONDS (1),
      "ASCEND_GLOBAL_LOG_LEVEL=0 adds this to each launch" },
    log_launches },
  { { "synchronize-stream", MSP_SAMPLE_TARGET_RANKS, NO_SIZE,
      "ASCEND_LAUNCH_BLOCKING=1 makes the host wait for each kernel" },
    block_launches },
  { { "aicpu", MSP_SAMPLE_TARGET_RANKS, MILLISECONDS (10),
      "each forward pass has an AI CPU kernel this long" },
    fall_back_to_aicpu },
  { { "affinity-api", MSP_SAMPLE_TARGET_RANKS, NO_SIZE,
      "RMSNorm runs as six operators instead of npu_rms_norm" },
    unfuse_norm },
  { { "slow-kernel", MSP_SAMPLE_TARGET_RANKS, PERCENT (10),
      "kernels of one type take this much longer" },
    slow_kernel_type },
  { { "byte-alignment", MSP_SAMPLE_TARGET_RANKS, PERCENT (100),
      "transfers within a host are misaligned and take this much longer" },
    misalign_transfers },
  { { "slow-compute", MSP_SAMPLE_TARGET_RANK, PERCENT (30), "all kernels take this much longer" },
    slow_all_kernels },
  { { "long-shapes", MSP_SAMPLE_TARGET_RANK, 25, 1000, "%", "sequences are this much longer" },
    lengthen_sequences },
  { { "low-frequency", MSP_SAMPLE_TARGET_RANK, 25, 95, "%",
      "the AI Core clock is this much lower" },
    lower_clock },
  { { "slow-link", MSP_SAMPLE_TARGET_LINK, PERCENT (400),
      "transfers between two ranks take this much longer" },
    slow_link },
  { { "stage-imbalance", MSP_SAMPLE_TARGET_STAGE, 1, 1000, "layers",
      "one pipeline stage has this many more layers" },
    add_layers },
  { { "roaming-late-rank", MSP_SAMPLE_TARGET_ROAMING, MILLISECONDS (30),
      "in each step another rank's batch takes this much longer to load" },
    delay_loader },
  { { "memory-leak", MSP_SAMPLE_TARGET_RANKS, 64, 65536, "MiB",
      "each step keeps this much device memory for good" },
    leak_memory },
};

const MspSampleFaultKind *
msp_sample_fault_kind (size_t index)
{
  return index < G_N_ELEMENTS (faults) ? &faults[index].kind : NULL;
}

static const FaultRow *
find_fault (const char *name)
{
  for (size_t i = 0; name != NULL && i < G_N_ELEMENTS (faults); i++)
    if (g_str_equal (faults[i].kind.name, name))
      return &faults[i];
  return NULL;
}

static bool
takes_kernel_type (const MspSampleFaultKind *kind)
{
  return find_fault (kind->name)->apply == slow_kernel_type;
}

static void
fill_defaults (Job *job, const MspSampleFaultKind *kind)
{
  MspSampleFault *fault = &job->options.fault;
  bool needs_rank =
      kind->target == MSP_SAMPLE_TARGET_RANK || kind->target == MSP_SAMPLE_TARGET_LINK;

  if (fault->size == 0)
    fault->size = kind->default_size;
  if (fault->rank == MSP_SAMPLE_UNSET && needs_rank)
    fault->rank = job->options.ranks - 1;
  if (fault->stage == MSP_SAMPLE_UNSET && kind->target == MSP_SAMPLE_TARGET_STAGE)
    fault->stage = job->options.pipeline_parallel - 1;
  if (fault->kernel_type == NULL && takes_kernel_type (kind))
    fault->kernel_type = "MatMulV2";
  if (fault->first_step == 0)
    fault->first_step = 1;
  if (fault->last_step == 0)
    fault->last_step = job->options.steps;
}

static char *
resolve_link (Job *job)
{
  MspSampleFault *fault = &job->options.fault;
  g_autoptr (GArray) neighbours = collective_neighbours (&job->seats[fault->rank]);

  for (guint i = 0; i < neighbours->len; i++)
    if (fault->peer == MSP_SAMPLE_UNSET || fault->peer == g_array_index (neighbours, int, i))
      {
        fault->peer = g_array_index (neighbours, int, i);
        return NULL;
      }
  return g_strdup_printf ("rank %d exchanges no data with that peer", fault->rank);
}

/* Returns what is wrong with the fault, or NULL. */
static char *
find_objection (Job *job, const MspSampleFaultKind *kind)
{
  const MspSampleOptions *options = &job->options;
  const MspSampleFault *fault = &options->fault;

  if (!(fault->size >= 0 && fault->size <= kind->max_size))
    return kind->max_size == 0
               ? g_strdup ("it has no size")
               : g_strdup_printf ("the size must be from 0 to %.0f %s", kind->max_size, kind->unit);
  if (fault->rank < MSP_SAMPLE_UNSET || fault->rank >= options->ranks)
    return g_strdup_printf ("the job has no rank %d", fault->rank);
  if (fault->stage < MSP_SAMPLE_UNSET || fault->stage >= options->pipeline_parallel)
    return g_strdup_printf ("the job has no stage %d", fault->stage);
  if (fault->stage != MSP_SAMPLE_UNSET && kind->target != MSP_SAMPLE_TARGET_STAGE)
    return g_strdup ("it takes no stage");
  if (fault->peer != MSP_SAMPLE_UNSET && kind->target != MSP_SAMPLE_TARGET_LINK)
    return g_strdup ("it takes no peer");
  if (fault->rank != MSP_SAMPLE_UNSET
      && (kind->target == MSP_SAMPLE_TARGET_STAGE || kind->target == MSP_SAMPLE_TARGET_ROAMING))
    return g_strdup ("it takes no rank");
  if (fault->kernel_type != NULL && !takes_kernel_type (kind))
    return g_strdup ("it takes no kernel type");
  if (fault->first_step < 1 || fault->first_step > fault->last_step
      || fault->last_step > options->steps)
    return g_strdup_printf ("its steps must lie within 1 to %d", options->steps);
  if (fault->kernel_type != NULL && !operator_type_exists (fault->kernel_type))
    return g_strdup_printf ("the model has no kernel of type %s", fault->kernel_type);
  if (kind->target == MSP_SAMPLE_TARGET_STAGE && options->pipeline_parallel < 2)
    return g_strdup ("it needs at least two pipeline stages");
  return kind->target == MSP_SAMPLE_TARGET_LINK ? resolve_link (job) : NULL;
}

static char *
object_to_name (void)
{
  GString *text = g_string_new ("unknown; the faults are");

  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    g_string_append_printf (text, "%s %s", i > 0 ? "," : "", faults[i].kind.name);
  return g_string_free (text, FALSE);
}

gboolean
fault_resolve (Job *job, GError **error)
{
  const char *name = job->options.fault.name;
  const FaultRow *row = find_fault (name);
  g_autofree char *objection = NULL;

  if (name == NULL)
    return TRUE;
  if (row != NULL)
    fill_defaults (job, &row->kind);
  objection = row != NULL ? find_objection (job, &row->kind) : object_to_name ();
  if (objection != NULL)
    g_set_error (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_OPTIONS, "fault %s: %s", name,
                 objection);
  return objection == NULL;
}

/* A stride that is not a multiple of the rank count never picks one rank twice running. */
static int
roaming_rank (const MspSampleOptions *options, int step)
{
  uint64_t key = noise_key (options->seed, NOISE_ROAMING);
  uint64_t ranks = options->ranks;
  uint64_t stride = 1 + noise_key (key, 0) % MAX (ranks - 1, 1);

  return (int)((key % ranks + stride * step) % ranks);
}

bool
fault_hits (const Job *job, int rank, int step)
{
  const MspSampleFault *fault = &job->options.fault;
  const FaultRow *row = find_fault (fault->name);

  if (row == NULL || step < fault->first_step || step > fault->last_step)
    return false;
  switch (row->kind.target)
    {
    case MSP_SAMPLE_TARGET_LINK:
      return rank == fault->rank || rank == fault->peer;
    case MSP_SAMPLE_TARGET_STAGE:
      return job_stage (job, rank) == fault->stage;
    case MSP_SAMPLE_TARGET_ROAMING:
      return rank == roaming_rank (&job->options, step);
    default:
      return fault->rank == MSP_SAMPLE_UNSET || rank == fault->rank;
    }
}

Conditions
fault_conditions (const Job *job, int rank, int step)
{
  const FaultRow *row = find_fault (job->options.fault.name);
  Conditions conditions = { 0 };

  if (row != NULL && fault_hits (job, rank, step))
    row->apply (&job->options.fault, &conditions);
  return conditions;
}
