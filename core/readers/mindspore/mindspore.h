/* The `profiler/` folders that MindSpore wrote before `*_ascend_ms`, for Ascend, GPU and CPU.
 * One folder may hold several ranks: each file's name has its rank in it. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_mindspore_timeline_reader;
extern const MspReader msp_mindspore_cpu_ops_reader;
extern const MspReader msp_mindspore_op_totals_reader;
extern const MspReader msp_mindspore_step_trace_reader;
extern const MspReader msp_mindspore_clock_reader;
extern const MspReader msp_mindspore_host_memory_reader;

/* Files that repeat, in another form, what those readers take. */
#define MSP_MINDSPORE_IGNORED_NAMES                                                                \
  "framework_raw_*.csv|aicore_intermediate_*_detail.csv|*pu_op_detail_info_*.csv|"                 \
  "gpu_activity_data_*.csv|host_info_*.csv|output_timeline_data_*.txt|"                            \
  "output_op_compute_time_*.txt"
