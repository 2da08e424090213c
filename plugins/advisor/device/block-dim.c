/* Kernels whose blocks do not divide evenly among the cores, so that some idle in the last round.
 */
#include "bill.h"
#include "chip.h"
#include "device/rules.h"

#include <math.h>

typedef struct {
  double cube;
  double vector; /* NaN on a chip that has no vector cores of its own */
} Cores;

static const MspColumnSpec columns[] = {
  CHARGE_COLUMNS,
  { "block_dim", MSP_TYPE_I64 },
  { "cores", MSP_TYPE_I64 },
};

/* The cores that the group's blocks are spread over; NaN if unknown. */
static double
count_cores (const Study *study, const KernelKind *kind, Cores cores)
{
  const char *core = study_text (study, kind->core);

  if (msp_equals (core, "AI_CORE") || msp_equals (core, "MIX_AIC"))
    return cores.cube;
  return msp_equals (core, "AI_VECTOR_CORE") || msp_equals (core, "MIX_AIV") ? cores.vector : NAN;
}

/* The share of the cores' time that has no block; 0 if that is not known. */
static double
unused_share (const Study *study, const KernelKind *kind, Cores cores)
{
  double count = count_cores (study, kind, cores);
  bool fills_vector_cores = msp_equals (study_text (study, kind->core), "MIX_AIC")
                            && kind->mix_block_dim > 0
                            && fmod (kind->mix_block_dim, cores.vector) == 0;

  if (kind->block_dim <= 0 || !(count > 0) || fills_vector_cores)
    return 0;
  return 1 - kind->block_dim / (count * ceil (kind->block_dim / count));
}

/* More cores do nothing for a kernel that waits for memory. */
static bool
is_compute_bound (const Pipes *pipes, double min_ratio)
{
  Pipe busiest = pipes_busiest (pipes);

  return (busiest == PIPE_MAC || busiest == PIPE_VEC) && pipes->ratio[busiest] >= min_ratio;
}

void
check_block_dim (Check *check)
{
  const Study *study = check->study;
  Cores cores = { chip_fact (study, "ai_core_num"), chip_fact (study, "aiv_num") };
  double min_ratio = check_number (check, "compute_bound_ratio");
  Bill bill = bill_open (check);
  const Device *device = bill.device;
  double *unused = MSP_NEW (study->run, double, device->groups.count);

  for (size_t i = 0; i < device->groups.count; i++)
    unused[i] = unused_share (study, &device->groups.items[i].kind, cores);
  for (int32_t i = 0; i < study->kernels.count; i++)
    {
      int32_t group = device->group_of[i];

      if (group != MSP_NO_ROW && unused[group] > 0 && device_core_work (device, i) != NULL)
        bill_add (&bill, i,
                  is_compute_bound (&device->groups.items[group].pipes, min_ratio) ? unused[group]
                                                                                   : 0);
    }
  if (bill.tally.count == 0
      || study_share (study, bill.tally.total_ns) < check_number (check, "min_share"))
    return;
  bill_close (&bill);

  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "block_dim_kernels", MSP_TABLE_IN_REPORT, columns);
  const Charge *end = bill.charges + check_row_limit (check, bill.charge_count);
  for (const Charge *charge = bill.charges; charge < end; charge++)
    BILL_ADD_ROW (&bill, table, charge, msp_int (charge->group->kind.block_dim),
                  msp_int (llround (count_cores (study, &charge->group->kind, cores))));

  const KernelKind *worst = &bill.charges[0].group->kind;
  Advice advice = bill_advise (&bill, "block_dim_kernels");
  if (device->pipes == NULL)
    advice.gain_ns = MSP_NULL_I64;
  bill_report (&bill, advice,
               MSP_FIELDS ({ "block_dim", msp_int (worst->block_dim) },
                           { "cores", msp_int (llround (count_cores (study, worst, cores))) }));
  bill_clear (&bill);
}
