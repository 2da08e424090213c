/* The readers of Ascend's text files, as frameworks and msprof export them. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_ascend_trace_reader;
extern const MspReader msp_ascend_wrapped_trace_reader;
extern const MspReader msp_ascend_kernel_table_reader;
extern const MspReader msp_ascend_step_table_reader;
extern const MspReader msp_ascend_communication_reader;
extern const MspReader msp_ascend_matrix_reader;
extern const MspReader msp_ascend_allocations_reader;
extern const MspReader msp_ascend_memory_record_reader;
extern const MspReader msp_ascend_module_memory_reader;
extern const MspReader msp_ascend_static_memory_reader;
extern const MspReader msp_ascend_op_totals_reader;
extern const MspReader msp_ascend_l2_cache_reader;
extern const MspReader msp_ascend_task_table_reader;
extern const MspReader msp_ascend_iteration_table_reader;
extern const MspReader msp_ascend_marker_table_reader;
extern const MspReader msp_ascend_aicpu_table_reader;
extern const MspReader msp_ascend_system_table_reader;
extern const MspReader msp_ascend_graph_dump_reader;
extern const MspReader msp_ascend_run_settings_reader;
extern const MspReader msp_ascend_profiler_info_reader;
extern const MspReader msp_ascend_profiler_metadata_reader;
extern const MspReader msp_ascend_device_info_reader;

/* The fragment of the text format that the file's place calls for. */
MspFragment *msp_ascend_text_fragment (MspReading *reading, MspTopic topics, gint32 device);
