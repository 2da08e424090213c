#include "chip.h"
#include "device.h"
#include "device/rules.h"

static bool
has_values (const Study *study, const char *column)
{
  return msp_column_has_values (study->run, study->kernels.table, column);
}

bool
runs_graph (const Study *study)
{
  return msp_equals (study->profile->platform, "ascend")
         && (has_graph (study) || has_values (study, "model_id"));
}

bool
has_op_states (const Study *study)
{
  return has_values (study, "op_state");
}

bool
has_shapes (const Study *study)
{
  return has_values (study, "input_shapes");
}

bool
has_pipe_ratios (const Study *study)
{
  return device_of (study)->pipes != NULL;
}

/* Level0 writes 0 for every kernel. */
bool
has_block_dims (const Study *study)
{
  for (int32_t i = 0; i < study->kernels.count; i++)
    if (study->kernels.block_dim[i] > 0)
      return true;
  return false;
}

bool
has_core_counts (const Study *study)
{
  return chip_fact (study, "ai_core_num") > 0;
}

bool
has_clock_samples (const Study *study)
{
  return chip_clock (study).samples.count > 0;
}

bool
has_nominal_clock (const Study *study)
{
  return chip_clock (study).nominal_mhz > 0;
}

bool
has_graph (const Study *study)
{
  return msp_view_graph_nodes (study->run, study->profile).count > 0;
}

bool
has_transfers (const Study *study)
{
  return msp_view_transfers (study->run, study->profile).count > 0;
}
