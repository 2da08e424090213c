/* Operators that go through the just-in-time compiler rather than straight to a built kernel. */
#include "calls.h"
#include "host/blame.h"
#include "rules.h"
#include "source.h"

void
check_op_dispatch (Check *check)
{
  const Study *study = check->study;
  Calls calls = calls_find (study, MSP_HOST_RUNTIME, check_list (check, "calls"));
  double min_calls = check_number (check, "min_calls_per_step") * study->steps.count;
  double min_share = check_number (check, "min_share");
  double call_share = study_share (study, calls.tally.total_ns);

  if (calls.tally.count == 0
      || !((double)calls.tally.count >= min_calls || call_share >= min_share))
    return;

  /* The rest of such a call launches the kernel, which a built one needs too. Where compiling was
   * not recorded apart, the whole call is the bound. */
  Calls compiles = calls_find (study, MSP_HOST_RUNTIME, check_list (check, "compile_calls"));
  bool has_compiles = compiles.tally.count > 0;
  MspIntervals compiling =
      has_compiles ? msp_intervals_intersect (study->run, &compiles.time, &calls.time) : calls.time;
  MspIntervals lost = blame_time (study, &compiling, CAUSE_COMPILING);
  Advice advice = {
    .variant = has_compiles ? NULL : "undivided",
    .source = source_of_event (study, has_compiles ? compiles.longest : calls.longest),
  };
  int64_t compile_ns = has_compiles ? msp_intervals_length_ns (&compiling) : MSP_NULL_I64;

  for (int32_t row = 0; row < study->steps.count; row++)
    if (calls.step_ns[row] > 0)
      check_mark_step (check, row);
  blame_report (check, advice, &lost,
                MSP_FIELDS ({ "calls", msp_int (calls.tally.count) },
                            { "time_us", msp_us (calls.tally.total_ns) },
                            { "compile_us", msp_us (compile_ns) },
                            { "per_step_us", study_per_step_us (study, calls.tally.total_ns) },
                            { "compile_per_step_us", study_per_step_us (study, compile_ns) }));
}
