/* The event model's tables and columns. This is their one definition: the host's storage, the
 * SQL schema, the typed views of the helper library and the manual all derive from it.
 *
 * Each column is X (type, name, detail, description). The detail is the unit of a number, the
 * labels of an ENUM (counting from 1) or the table that a ROW points into.
 * Tables that have a `start_ns` are in start order, rows without a start last. */
#ifndef MSPROF_SCHEMA_H
#define MSPROF_SCHEMA_H

enum {
  MSP_KERNEL_COMPUTE = 1,
  MSP_KERNEL_COMMUNICATION,
  MSP_KERNEL_COPY,
};

enum {
  MSP_HOST_OP = 1,
  MSP_HOST_STEP,
  MSP_HOST_PYTHON,
  MSP_HOST_MODULE,
  MSP_HOST_ENQUEUE,
  MSP_HOST_DEQUEUE,
  MSP_HOST_RUNTIME,
  MSP_HOST_GC,
  MSP_HOST_OS,
};

enum {
  MSP_STEP_BASIS_HOST = 1,
  MSP_STEP_BASIS_STAGE,
  MSP_STEP_BASIS_DEVICE,
};

enum {
  MSP_ORIGIN_COMPUTED = 1,
  MSP_ORIGIN_RECORDED,
};

enum {
  MSP_SCOPE_COLLECTIVE = 1,
  MSP_SCOPE_P2P,
};

enum {
  MSP_MEMBERSHIP_RECORDED = 1,
  MSP_MEMBERSHIP_INFERRED,
};

enum {
  MSP_MARKER_INSTANT = 1,
  MSP_MARKER_RANGE,
};

/* clang-format off */

#define MSP_SPAN_COLUMNS(X) \
  X (I64, start_ns, "ns", "Start on the profile's clock, usually since the epoch") \
  X (I64, dur_ns, "ns", "Duration")

#define MSP_IN_STEP_COLUMNS(X) \
  X (I32, step, "", "Step id; null outside the marked steps or without marks") \
  X (ROW, step_row, "steps", "The step; without marks, the one row that covers everything")

#define MSP_BREAKDOWN_COLUMNS(X) \
  X (I64, computing_ns, "ns", "Length of the union of compute kernels") \
  X (I64, communication_ns, "ns", "Length of the union of communication operations") \
  X (I64, overlapped_ns, "ns", "Time under both") \
  X (I64, uncovered_ns, "ns", "Communication that no compute kernel covers") \
  X (I64, free_ns, "ns", "Time in the device span under neither") \
  X (I64, bubble_ns, "ns", "Summed duration of receive operations") \
  X (I64, stage_ns, "ns", "Device span less the bubble") \
  X (I64, preparing_ns, "ns", "From the host's start of the step to its first device work")

#define MSP_STEPS_COLUMNS(X) \
  X (I32, step, "", "Step id; null in the one row of a profile without step marks") \
  X (ENUM, basis, "host,stage,device", "What the step time is: the host's span, preparing + stage, or the device span") \
  X (ENUM, origin, "computed,recorded", "Whether the breakdown comes from the kernels or from `recorded_steps`") \
  X (I64, start_ns, "ns", "Start of the step time") \
  X (I64, dur_ns, "ns", "The step time") \
  X (I64, device_start_ns, "ns", "First start of the step's compute and communication") \
  X (I64, device_dur_ns, "ns", "The device span: from there to their last end") \
  MSP_BREAKDOWN_COLUMNS (X) \
  X (I64, ledger_compute_ns, "ns", "Step time under a compute kernel") \
  X (I64, ledger_communication_ns, "ns", "Step time under communication and no compute") \
  X (I64, ledger_wait_ns, "ns", "The part of that under a row of `peer_waits`; null without `collective_tasks`") \
  X (I64, ledger_copy_ns, "ns", "Step time under copies alone") \
  X (I64, ledger_idle_ns, "ns", "The rest of the step time")

#define MSP_RECORDED_STEPS_COLUMNS(X) \
  X (I32, step, "", "Step id") \
  MSP_BREAKDOWN_COLUMNS (X) \
  X (I64, uncovered_no_receive_ns, "ns", "Uncovered communication less the bubble")

#define MSP_KERNELS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  MSP_IN_STEP_COLUMNS (X) \
  X (ENUM, kind, "compute,communication,copy", "Class of work") \
  X (TEXT, name, "", "Kernel name") \
  X (TEXT, type, "", "Operator type, such as `MatMulV2`") \
  X (TEXT, core, "", "Accelerator core as the kernel table names it, such as `AI_VECTOR_CORE`") \
  X (TEXT, task_type, "", "Task type as the timeline names it, such as `KERNEL_AIVEC` or `SDMA_SQE`") \
  X (I32, stream, "", "Stream id") \
  X (I64, task_id, "", "Task id on the stream") \
  X (I64, context_id, "", "Context (subtask) id") \
  X (I64, model_id, "", "Graph model id") \
  X (I64, connection_id, "", "Id shared with the launching runtime call") \
  X (I64, launch_ns, "ns", "When the host launched it") \
  X (ROW, launch, "host_events", "The launching runtime call") \
  X (ROW, op, "host_events", "The innermost framework operator that launched it") \
  X (ROW, module, "host_events", "The innermost module of that operator") \
  X (ROW, collective, "collectives", "The collective that this communication kernel is") \
  X (I32, block_dim, "", "Cores or thread blocks used") \
  X (I32, mix_block_dim, "", "Cores of the second kind in a mixed kernel") \
  X (TEXT, op_state, "", "`static` or `dynamic`") \
  X (TEXT, hf32, "", "`YES` where HF32 applies, else `NO`") \
  X (TEXT, input_shapes, "", "Dimensions joined by `,`, tensors by `;`") \
  X (TEXT, input_types, "", "Data types joined by `;`") \
  X (TEXT, input_formats, "", "Layouts joined by `;`") \
  X (TEXT, output_shapes, "", "As `input_shapes`") \
  X (TEXT, output_types, "", "As `input_types`") \
  X (TEXT, output_formats, "", "As `input_formats`") \
  X (TEXT, direction, "", "Direction of a copy, such as `host to device`") \
  X (I64, size_bytes, "bytes", "Size of a copy")

#define MSP_KERNEL_COUNTERS_COLUMNS(X) \
  X (ROW, kernel, "kernels", "The kernel") \
  X (TEXT, name, "", "Counter name as `kernel_details.csv` spells it, such as `aic_mac_time(us)`") \
  X (F64, value, "", "Value, in the unit that the name gives")

#define MSP_CONTROL_TASKS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  MSP_IN_STEP_COLUMNS (X) \
  X (TEXT, name, "", "Task name, such as `EVENT_WAIT`") \
  X (TEXT, task_type, "", "Task type") \
  X (I32, stream, "", "Stream id") \
  X (ROW, launch, "host_events", "The launching runtime call") \
  X (I64, task_id, "", "Task id on the stream") \
  X (I64, connection_id, "", "Id shared with the launching runtime call")

#define MSP_COLLECTIVES_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  MSP_IN_STEP_COLUMNS (X) \
  X (TEXT, name, "", "Name, without the group's hash; on Ascend the same on all ranks of the group") \
  X (TEXT, type, "", "Lower-case kind, such as `allreduce` or `receive`") \
  X (ENUM, scope, "collective,p2p", "Whether the whole group takes part") \
  X (ROW, kernel, "kernels", "Its row among the device work") \
  X (ROW, comm_group, "comm_groups", "Its group") \
  X (TEXT, data_type, "", "Element type") \
  X (TEXT, algorithm, "", "Algorithm") \
  X (I64, element_count, "", "Elements") \
  X (I64, recorded_start_ns, "ns", "Start in the profiler's communication analysis") \
  X (I64, recorded_elapsed_ns, "ns", "Its elapsed time; null if that analysis lacks the operation") \
  X (I64, recorded_transit_ns, "ns", "Its transit time, on the master plane only") \
  X (I64, recorded_wait_ns, "ns", "Its wait time, on the master plane only") \
  X (I64, recorded_sync_ns, "ns", "Its wait before the first transfer") \
  X (I64, recorded_idle_ns, "ns", "Its elapsed time less transit and wait")

#define MSP_COLLECTIVE_TASKS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  X (ROW, collective, "collectives", "The operation that it is part of") \
  X (TEXT, name, "", "Such as `Notify_Wait`, `Memcpy` or `RDMASend`") \
  X (I32, plane, "", "Plane within the group; tasks of one plane run one after another") \
  X (I32, stream, "", "Stream id") \
  X (I32, src_rank, "", "Source, local to the group") \
  X (I32, dst_rank, "", "Destination or awaited peer, local to the group") \
  X (I64, size_bytes, "bytes", "Bytes moved") \
  X (TEXT, transport, "", "Such as `SDMA` or `RDMA`") \
  X (TEXT, link, "", "Such as `HCCS` or `ON_CHIP`") \
  X (TEXT, data_type, "", "Element type") \
  X (TEXT, notify_id, "", "Notify id")

#define MSP_PEER_WAITS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  X (ROW, collective, "collectives", "The operation") \
  X (I32, peer_local_rank, "", "The awaited peer, local to the group") \
  X (I32, peer_rank, "", "Its global rank, where `group_members` tells")

#define MSP_TRANSFERS_COLUMNS(X) \
  X (ROW, collective, "collectives", "The operation") \
  X (TEXT, transport, "", "`RDMA`, `HCCS`, `PCIE`, `SIO`, or `SDMA`, which is the sum of the last three") \
  X (I64, size_bytes, "bytes", "Bytes moved") \
  X (I64, transit_ns, "ns", "Transit time, summed over links") \
  X (F64, bandwidth_gbps, "GB/s", "Bandwidth as recorded") \
  X (F64, large_packet_ratio, "", "Share of large packets")

#define MSP_PACKETS_COLUMNS(X) \
  X (ROW, transfer, "transfers", "The transfer") \
  X (I64, size_bytes, "bytes", "Size of one packet") \
  X (I64, packet_count, "", "Packets of that size") \
  X (I64, transit_ns, "ns", "Their summed transit time")

#define MSP_LINKS_COLUMNS(X) \
  X (I32, step, "", "Step id") \
  X (ROW, comm_group, "comm_groups", "The group") \
  X (ENUM, scope, "collective,p2p", "Section of the matrix") \
  X (TEXT, name, "", "An operation, or a pick such as `allreduce-top1`; `-total` entries are the sums") \
  X (TEXT, op_name, "", "The operation behind a pick") \
  X (I32, src_rank, "", "Source, local to the group") \
  X (I32, dst_rank, "", "Destination, local to the group") \
  X (TEXT, transport, "", "Such as `LOCAL`, `HCCS` or `RDMA`") \
  X (I64, size_bytes, "bytes", "Bytes moved") \
  X (I64, transit_ns, "ns", "Transit time") \
  X (F64, bandwidth_gbps, "GB/s", "Bandwidth as recorded")

#define MSP_COMM_GROUPS_COLUMNS(X) \
  X (TEXT, hash, "", "Decimal hash of the name, which identifies an Ascend group on every rank") \
  X (TEXT, name, "", "Group id string or process group name") \
  X (TEXT, role, "", "Such as `tp`, `pp` or `dp_cp`") \
  X (TEXT, lane, "", "Name of its lane in the timeline") \
  X (I32, local_rank, "", "This profile's rank within the group") \
  X (I32, member_count, "", "Ranks in the group, where recorded") \
  X (I32, first_rank, "", "Null unless `group_members` is abridged: then local rank n is global rank `first_rank + n * rank_stride`") \
  X (I32, rank_stride, "", "Null unless `group_members` is abridged")

#define MSP_GROUP_MEMBERS_COLUMNS(X) \
  X (ROW, comm_group, "comm_groups", "The group") \
  X (I32, local_rank, "", "Rank within the group") \
  X (I32, global_rank, "", "Rank within the job") \
  X (ENUM, membership, "recorded,inferred", "`inferred` where this profile's local and global ranks agree and the others are taken to")

#define MSP_HOST_EVENTS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  MSP_IN_STEP_COLUMNS (X) \
  X (ENUM, kind, "op,step,python,module,enqueue,dequeue,runtime,gc,os", "`op` includes annotations; `step` is a step mark") \
  X (TEXT, name, "", "Name; Ascend runtime calls keep their prefix, as in `AscendCL@aclrtFree`") \
  X (I64, thread, "", "Thread id") \
  X (I64, connection_id, "", "Id of a runtime call, or the id that pairs an enqueue with its dequeue") \
  X (ROW, parent, "host_events", "Innermost enclosing event on the thread; frames and modules form a tree apart from the rest") \
  X (ROW, frame, "host_events", "Innermost Python frame or module open on the thread at its start") \
  X (ROW, module, "host_events", "Innermost enclosing module; for backward work, that of its forward operator") \
  X (ROW, cause, "host_events", "The enqueue of a dequeue, or the forward operator of a backward one") \
  X (I32, sequence, "", "Autograd sequence number") \
  X (TEXT, input_shapes, "", "Dimensions joined by `,`, tensors by `;`") \
  X (TEXT, input_types, "", "Data types joined by `;`") \
  X (TEXT, stack, "", "Call stack, innermost first, one frame a line")

#define MSP_MARKERS_COLUMNS(X) \
  MSP_SPAN_COLUMNS (X) \
  MSP_IN_STEP_COLUMNS (X) \
  X (ENUM, kind, "instant,range", "Kind of marker") \
  X (TEXT, name, "", "Message") \
  X (TEXT, domain, "", "Domain") \
  X (I32, stream, "", "Stream of its device side") \
  X (I64, thread, "", "Thread id") \
  X (I64, connection_id, "", "Id that ties it to its device side") \
  X (I64, device_start_ns, "ns", "Start on the device") \
  X (I64, device_dur_ns, "ns", "Duration on the device") \
  X (I64, framework_start_ns, "ns", "When the framework's call made an instant mark")

#define MSP_ALLOCATIONS_COLUMNS(X) \
  X (I64, start_ns, "ns", "Allocation time; null for a block older than the capture") \
  X (I64, release_ns, "ns", "Release time; null if not seen") \
  MSP_IN_STEP_COLUMNS (X) \
  X (TEXT, name, "", "Allocating operator as recorded") \
  X (ROW, op, "host_events", "Innermost operator open at that time") \
  X (I64, size_bytes, "bytes", "Size") \
  X (I64, allocated_bytes, "bytes", "The allocator's total after the allocation") \
  X (I64, reserved_bytes, "bytes", "Its reserved total then") \
  X (I64, release_allocated_bytes, "bytes", "The allocator's total after the release") \
  X (I64, release_reserved_bytes, "bytes", "Its reserved total then")

#define MSP_MEMORY_SAMPLES_COLUMNS(X) \
  X (I64, start_ns, "ns", "Time of the sample") \
  MSP_IN_STEP_COLUMNS (X) \
  X (TEXT, component, "", "`PTA`, `GE`, their sum `PTA+GE`, the process `APP`, the application's own share `APP_POOL`, or a CANN module such as `HCCL`") \
  X (I64, allocated_bytes, "bytes", "Allocated") \
  X (I64, reserved_bytes, "bytes", "Reserved") \
  X (I64, active_bytes, "bytes", "Active")

#define MSP_STATIC_ALLOCATIONS_COLUMNS(X) \
  X (TEXT, name, "", "Operator") \
  X (TEXT, model, "", "Model name") \
  X (I64, graph_id, "", "Graph id") \
  X (I64, first_node, "", "Index of the node that allocates it") \
  X (I64, last_node, "", "Index of the node that releases it; null if it lives on") \
  X (I64, size_bytes, "bytes", "Size")

#define MSP_SYSTEM_COUNTERS_COLUMNS(X) \
  X (I64, start_ns, "ns", "Time of the sample") \
  X (ROW, series, "counter_series", "What was sampled") \
  X (F64, value, "", "Value, in the unit of the series")

#define MSP_COUNTER_SERIES_COLUMNS(X) \
  X (TEXT, resource, "", "As the timeline's process is named: `AI Core Freq`, `HBM`, `CPU Usage`, `RoCE`") \
  X (TEXT, name, "", "Counter, such as `HBM 0/Read`") \
  X (TEXT, measure, "", "What the value is, with its unit, such as `Read(MB/s)` or `MHz`")

#define MSP_OP_TOTALS_COLUMNS(X) \
  X (TEXT, name, "", "Operator or kernel type") \
  X (TEXT, core, "", "Where it ran") \
  X (I64, call_count, "", "Calls") \
  X (I64, total_ns, "ns", "Summed duration") \
  X (I64, min_ns, "ns", "Shortest call") \
  X (I64, max_ns, "ns", "Longest call")

#define MSP_METADATA_COLUMNS(X) \
  X (TEXT, name, "", "Such as `level`, `cann_version`, `config.with_stack`, `env.HCCL_ALGO`, `distributed.world_size`") \
  X (TEXT, value, "", "Value; an unset environment variable is the empty text")

#define MSP_GRAPH_NODES_COLUMNS(X) \
  X (TEXT, name, "", "Node name, which its kernels bear too") \
  X (TEXT, type, "", "Operator type") \
  X (TEXT, input_shapes, "", "Dimensions joined by `,`, tensors by `;`")

#define MSP_GRAPH_EDGES_COLUMNS(X) \
  X (ROW, producer, "graph_nodes", "The node that writes a tensor") \
  X (ROW, consumer, "graph_nodes", "A node that reads it")

/* T (ID, name, TypeName, description) */
#define MSP_TABLES(T) \
  T (STEPS, steps, Step, "Each step's time and where it went") \
  T (RECORDED_STEPS, recorded_steps, RecordedStep, "The step table as the profiler wrote it") \
  T (KERNELS, kernels, Kernel, "Device work: compute kernels, communication operations and copies") \
  T (KERNEL_COUNTERS, kernel_counters, KernelCounter, "Hardware counters, a row for each kernel and counter") \
  T (CONTROL_TASKS, control_tasks, ControlTask, "Device tasks that are not work, such as event waits") \
  T (COLLECTIVES, collectives, Collective, "Collectives, sends and receives") \
  T (COLLECTIVE_TASKS, collective_tasks, CollectiveTask, "The tasks that carry a collective out") \
  T (PEER_WAITS, peer_waits, PeerWait, "Each collective's longest wait for each peer; waits for different peers overlap") \
  T (TRANSFERS, transfers, Transfer, "Bytes and transit time of each collective by transport") \
  T (PACKETS, packets, Packet, "Packet sizes of each transfer") \
  T (LINKS, links, Link, "The communication matrix") \
  T (COMM_GROUPS, comm_groups, CommGroup, "Communication groups") \
  T (GROUP_MEMBERS, group_members, GroupMember, "Their ranks. Over 256 evenly spaced ones are abridged to the first, the last, this rank and those it exchanges data with") \
  T (HOST_EVENTS, host_events, HostEvent, "Operators, Python frames, modules, queue events, runtime calls and GC") \
  T (MARKERS, markers, Marker, "mstx and NVTX marks and ranges") \
  T (ALLOCATIONS, allocations, Allocation, "Blocks of device memory") \
  T (MEMORY_SAMPLES, memory_samples, MemorySample, "Device memory totals over time") \
  T (STATIC_ALLOCATIONS, static_allocations, StaticAllocation, "Memory planned for a static graph") \
  T (SYSTEM_COUNTERS, system_counters, SystemCounter, "Samples of device and host resources") \
  T (COUNTER_SERIES, counter_series, CounterSeries, "What those samples measure") \
  T (OP_TOTALS, op_totals, OpTotal, "Totals by operator type as the profiler wrote them") \
  T (METADATA, metadata, Metadata, "Settings, versions, environment and hardware") \
  T (GRAPH_NODES, graph_nodes, GraphNode, "The operators of a graph that GE dumped") \
  T (GRAPH_EDGES, graph_edges, GraphEdge, "The flow of data between them")

/* clang-format on */

/* The C type of each kind of column. */
#define MSP_CTYPE_I32 int32_t
#define MSP_CTYPE_I64 int64_t
#define MSP_CTYPE_F64 double
#define MSP_CTYPE_TEXT uint32_t
#define MSP_CTYPE_ENUM uint8_t
#define MSP_CTYPE_ROW int32_t

#endif
