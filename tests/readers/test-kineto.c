/* Kineto traces made for these tests. */
#include "tests/readers/shorthand.h"

#define SLICE(cat, name, pid, tid, ts, dur, args)                                                  \
  "{'ph':'X','cat':'" cat "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts            \
  ",'dur':" #dur ",'args':{" args "}},"
#define OP(name, ts, dur, args) SLICE ("cpu_op", name, 9, 9, ts, dur, args)
#define BACKWARD(name, ts, dur, number)                                                            \
  SLICE ("cpu_op", name, 9, 10, ts, dur, "'Fwd thread id':1,'Sequence number':" #number)
#define NOTE(name, ts, dur, args) SLICE ("user_annotation", name, 9, 9, ts, dur, args)
#define LAUNCH(ts, id) SLICE ("cuda_runtime", "cudaLaunchKernel", 9, 9, ts, 1, "'correlation':" #id)
#define KERNEL(name, ts, dur, id) SLICE ("kernel", name, 0, 7, ts, dur, "'correlation':" #id)
#define MEMORY(ts, args)                                                                           \
  "{'ph':'i','name':'[memory]','pid':9,'tid':9,'ts':" #ts ",'args':{" args "}},"
#define EVENTS(events) "'traceEvents':[" events "{'ph':'i','name':'Record Window End'}]"

static MspLoaded *
load_trace (const char *members)
{
  const char *folder = msp_test_scratch_dir ();
  g_autofree char *text = g_strconcat ("{", members, "}", NULL);

  put_json (folder, "any-name.json", text);
  return msp_test_load (folder);
}

/* clang-format off */

static void
test_new_trace (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (
    "'deviceProperties':[{'id':0,'name':'Small'},{'id':1,'name':'Big','totalGlobalMem':4096}],"
    "'distributedInfo':{'rank':1,'world_size':2},'record_shapes':1,'with_stack':0,"
    EVENTS (
      SLICE ("python_function", "nn.Module: Linear_0", 9, 9, 5, 50, "")
      SLICE ("python_function", "Python GC", 9, 9, 60, 5, "")
      OP ("aten::cat", 10.001, 20, "'Input Dims':[[[2,3],[4,3]],[]],'Input type':['TensorList','Scalar']")
      LAUNCH (12, 77)
      SLICE ("kernel", "cat", 1, 7, 40.002, 3.5, "'device':1,'correlation':77,'grid':[4,3,1]")
      SLICE ("gpu_user_annotation", "block", 1, 7, 40, 9, "")
      SLICE ("cuda_sync", "Stream Wait Event", 1, 7, 44, 1, "")
      SLICE ("gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 1, 7, 50, 2, "'bytes':64"))
    ",'baseTimeNanoseconds':1750000000000000000");

  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 1);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->device, ==, 1);
  g_assert_cmpint (ROWS (loaded, KERNELS), ==, 2);
  g_assert_cmpint (ROWS (loaded, CONTROL_TASKS), ==, 1);
  g_assert_cmpint (VALUE (loaded, KERNELS, "start_ns", 0), ==, 1750000000000040002);
  g_assert_cmpint (VALUE (loaded, KERNELS, "block_dim", 0), ==, 12);
  g_assert_cmpstr (linked_name (loaded, MSP_TABLE_KERNELS, "op", 0), ==, "aten::cat");
  g_assert_cmpstr (linked_name (loaded, MSP_TABLE_KERNELS, "module", 0), ==, "nn.Module: Linear_0");
  g_assert_cmpstr (TEXT (loaded, KERNELS, "direction", 1), ==, "device to host");
  g_assert_cmpint (VALUE (loaded, KERNELS, "size_bytes", 1), ==, 64);
  g_assert_cmpstr (TEXT (loaded, HOST_EVENTS, "input_shapes", 1), ==, "2,3;4,3;");
  g_assert_cmpstr (TEXT (loaded, HOST_EVENTS, "input_types", 1), ==, "TensorList;TensorList;Scalar");
  g_assert_cmpint (VALUE (loaded, HOST_EVENTS, "kind", 3), ==, MSP_HOST_GC);
  g_assert_cmpstr (metadata_of (loaded, 0, "chip"), ==, "Big");
  g_assert_cmpstr (metadata_of (loaded, 0, "device.memory_bytes"), ==, "4096");
  g_assert_cmpstr (metadata_of (loaded, 0, "distributed.world_size"), ==, "2");
  g_assert_cmpstr (metadata_of (loaded, 0, "config.record_shapes"), ==, "true");
  g_assert_cmpstr (metadata_of (loaded, 0, "config.with_stack"), ==, "false");
  g_assert_null (metadata_of (loaded, 0, "config.profile_memory"));
}

static void
test_old_trace (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (
    SLICE ("Operator", "ProfilerStep#5", "9", "9", 1623000000000000, 100, "")
    SLICE ("Operator", "aten::mm", "9", "9", 1623000000000010, 20, "'Call stack':'in.py(1): f;out.py(2): g'")
    SLICE ("Runtime", "cudaLaunchKernel", "9", "9", 1623000000000012, 2, "'correlation':3")
    SLICE ("Kernel", "gemm", 0, "stream 7", 1623000000000500, 8, "'correlation':3")
    SLICE ("Memset", "Memset (Device)", 0, "stream 7", 1623000000000510, 1, "")
    MEMORY (1623000000000011, "'Device Type':1,'Device Id':0,'Bytes':512")
    MEMORY (1623000000000040, "'Device Type':1,'Device Id':0,'Bytes':-512")));

  g_assert_cmpint (VALUE (loaded, KERNELS, "stream", 0), ==, 7);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 0), ==, 5);
  g_assert_cmpint (VALUE (loaded, KERNELS, "kind", 1), ==, MSP_KERNEL_COPY);
  g_assert_cmpstr (TEXT (loaded, HOST_EVENTS, "stack", 1), ==, "in.py(1): f\nout.py(2): g");
  g_assert_cmpstr (metadata_of (loaded, 0, "config.with_stack"), ==, "true");
  g_assert_cmpint (ROWS (loaded, ALLOCATIONS), ==, 1);
  g_assert_cmpint (VALUE (loaded, ALLOCATIONS, "release_ns", 0), ==, 1623000000000040000);
  g_assert_cmpint (ROWS (loaded, MEMORY_SAMPLES), ==, 0);
}

static void
test_steps_go_by_launch (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (
    NOTE ("whole run", 0, 1000, "")
    NOTE ("ProfilerStep#1", 100, 100, "") NOTE ("ProfilerStep#2", 200, 100, "")
    SLICE ("gpu_user_annotation", "ProfilerStep#1", 0, 7, 210, 40, "")
    LAUNCH (190, 1) LAUNCH (210, 2)
    KERNEL ("from before", 110, 5, 99) KERNEL ("late", 220, 30, 1) KERNEL ("next", 250, 10, 2)));

  g_assert_cmpint (ROWS (loaded, STEPS), ==, 2);
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 0), ==, 100000);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 0), ==, MSP_NULL_I64);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 1), ==, 1);
  g_assert_cmpint (VALUE (loaded, KERNELS, "step", 2), ==, 2);
}

static void
test_collectives_and_groups (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (
    "'distributedInfo':{'rank':4,'world_size':8,'pg_config':["
    "{'pg_name':'0','pg_desc':'default_pg','pg_size':8,'ranks':[]}]},"
    EVENTS (
      SLICE ("kernel", "ncclDevKernel_SendRecv(x)", 0, 20, 10, 5,
             "'Collective name':'recv','In msg nelems':6,'dtype':'BFloat16','Group size':4,"
             "'Process Group Name':'3','Process Group Description':'pp',"
             "'Process Group Ranks':'[0, 2, ..., 6]'")
      NOTE ("nccl:all_to_all", 20, 9, "'Input Dims':[[4,8]],'Input type':['float']")
      LAUNCH (22, 5)
      KERNEL ("ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t()", 30, 5, 5)));

  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION).count, ==, 2);
  g_assert_cmpstr (TEXT (loaded, COLLECTIVES, "type", 0), ==, "receive");
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "scope", 0), ==, MSP_SCOPE_P2P);
  g_assert_cmpstr (TEXT (loaded, COLLECTIVES, "data_type", 0), ==, "BFP16");
  g_assert_cmpint (VALUE (loaded, STEPS, "bubble_ns", 0), ==, 5000);
  g_assert_cmpstr (TEXT (loaded, COLLECTIVES, "type", 1), ==, "alltoall");
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "scope", 1), ==, MSP_SCOPE_COLLECTIVE);
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "element_count", 1), ==, 32);

  gint64 group = VALUE (loaded, COLLECTIVES, "comm_group", 0);
  MspTotal members = msp_loaded_total (loaded, 0, MSP_TABLE_GROUP_MEMBERS, "global_rank", "comm_group", group);
  g_assert_cmpstr (TEXT (loaded, COMM_GROUPS, "role", group), ==, "pp");
  g_assert_cmpint (VALUE (loaded, COMM_GROUPS, "local_rank", group), ==, 2);
  g_assert_cmpint (members.sum, ==, 0 + 2 + 4 + 6);
  g_assert_cmpint (ROWS (loaded, GROUP_MEMBERS), ==, 4 + 8);
}

#define IN_HUGE_GROUP(name) \
  SLICE ("kernel", "ncclKernel", 0, 20, 10, 5, \
         "'Group size':600000,'Process Group Name':'" name "','Process Group Ranks':'[0, 1, ..., 599999]'")

static void
test_unlisted_members_are_bounded (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (IN_HUGE_GROUP ("a") IN_HUGE_GROUP ("b")));

  g_assert_cmpint (VALUE (loaded, COMM_GROUPS, "rank_stride", 0), ==, 1);
  g_assert_cmpint (VALUE (loaded, COMM_GROUPS, "rank_stride", 1), ==, MSP_NULL_I64);
}

static void
test_backward_finds_forward (void)
{
#define AUTOGRAD_OPS \
    OP ("aten::linear", 10, 20, "'Fwd thread id':0,'Sequence number':4") \
    OP ("aten::t", 12, 2, "'Fwd thread id':0,'Sequence number':4") \
    BACKWARD ("autograd::engine::evaluate_function: TBackward0", 50, 9, 4) \
    BACKWARD ("TBackward0", 51, 5, 4)
  g_autoptr (MspLoaded) by_number = load_trace (EVENTS (AUTOGRAD_OPS));
  g_autoptr (MspLoaded) by_flow = load_trace (EVENTS (AUTOGRAD_OPS
    "{'ph':'s','cat':'fwdbwd','id':1,'pid':9,'tid':9,'ts':10},"
    "{'ph':'f','cat':'fwdbwd','id':1,'pid':9,'tid':10,'ts':51},"));

  g_assert_cmpstr (linked_name (by_number, MSP_TABLE_HOST_EVENTS, "cause", 3), ==, "aten::t");
  g_assert_cmpint (msp_loaded_known (by_number, 0, MSP_TABLE_HOST_EVENTS, "cause"), ==, 1);
  g_assert_cmpstr (linked_name (by_flow, MSP_TABLE_HOST_EVENTS, "cause", 3), ==, "aten::linear");
}

static void
test_memory (void)
{
#define ON_DEVICE "'Device Type':1,'Device Id':0,'Total Reserved':4096,"
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (
    OP ("aten::empty", 10, 5, "") KERNEL ("k", 50, 1, 1)
    MEMORY (30, ON_DEVICE "'Addr':16,'Bytes':-100,'Total Allocated':700")
    MEMORY (12, ON_DEVICE "'Addr':16,'Bytes':100,'Total Allocated':800")
    MEMORY (13, "'Device Type':0,'Device Id':-1,'Addr':99,'Bytes':8,'Total Allocated':8")
    MEMORY (40, ON_DEVICE "'Addr':32,'Bytes':-700,'Total Allocated':0")));

  g_assert_cmpint (ROWS (loaded, ALLOCATIONS), ==, 2);
  g_assert_cmpstr (TEXT (loaded, ALLOCATIONS, "name", 0), ==, "aten::empty");
  g_assert_cmpint (VALUE (loaded, ALLOCATIONS, "release_ns", 0), ==, 30000);
  g_assert_cmpint (VALUE (loaded, ALLOCATIONS, "start_ns", 1), ==, MSP_NULL_I64);
  g_assert_cmpint (VALUE (loaded, ALLOCATIONS, "size_bytes", 1), ==, 700);
  g_assert_cmpint (ROWS (loaded, MEMORY_SAMPLES), ==, 3);
  g_assert_cmpint (VALUE (loaded, MEMORY_SAMPLES, "allocated_bytes", 0), ==, 800);
  g_assert_cmpint (VALUE (loaded, MEMORY_SAMPLES, "reserved_bytes", 0), ==, 4096);
}

static void
test_several_devices (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (
    OP ("aten::mm", 1, 5, "")
    SLICE ("kernel", "b", 3, 7, 10, 4, "") SLICE ("kernel", "ncclKernel_AllReduce", 3, 8, 20, 4, "")
    SLICE ("kernel", "a", 1, 7, 10, 2, "")
    SLICE ("gpu_memcpy", "Memcpy HtoD", 0, 7, 15, 1, "")
    MEMORY (2, "'Device Type':1,'Device Id':3,'Addr':1,'Bytes':8")));

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  g_assert_false (msp_loaded_says (loaded, "capture.newest-chosen"));
  for (guint i = 0; i < 2; i++)
    {
      g_assert_cmpint (msp_model_profile (loaded->model, i)->device, ==, 1 + 2 * (int)i);
      g_assert_cmpint (msp_loaded_kernels (loaded, i, MSP_KERNEL_COMPUTE).sum, ==, 2000 + 2000 * (gint64)i);
      g_assert_cmpint (msp_loaded_kernels (loaded, i, MSP_KERNEL_COPY).count, ==, i == 0);
      g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_COLLECTIVES), ==, i);
      g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_ALLOCATIONS), ==, i);
      g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_HOST_EVENTS), ==, 1);
    }
}

static void
test_rocm (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (EVENTS (
    SLICE ("cuda_runtime", "hipLaunchKernel", 9, 9, 1, 1, "'correlation':1")
    KERNEL ("Cijk_Alik", 10, 4, 1) KERNEL ("MEMORY_COPY_HOST_TO_DEVICE", 20, 1, 2)
    KERNEL ("__amd_rocclr_fillBufferAligned", 30, 1, 3) KERNEL ("void rccl_main_kernel<1>()", 40, 9, 4)));

  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->platform, ==, "rocm");
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).sum, ==, 4000);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COPY).count, ==, 2);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION).sum, ==, 9000);
  g_assert_cmpstr (TEXT (loaded, KERNELS, "direction", 1), ==, "host to device");
}

static void
test_cpu_only (void)
{
  g_autoptr (MspLoaded) loaded = load_trace (
    "'distributedInfo':{'rank':0,'world_size':1,'pg_config':[{'pg_name':'0','ranks':[0]}]},"
    EVENTS (NOTE ("ProfilerStep#3", 0, 100, "")
            NOTE ("gloo:all_reduce", 10, 30, "'Input Dims':[[50]],'Input type':['float']")));

  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->platform, ==, "cpu");
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->device, ==, MSP_NULL_I32);
  g_assert_false (msp_loaded_says (loaded, "gpu.no-kernels"));
  g_assert_cmpstr (TEXT (loaded, COLLECTIVES, "type", 0), ==, "allreduce");
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "dur_ns", 0), ==, 30000);
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "element_count", 0), ==, 50);
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "step", 0), ==, 3);
  g_assert_cmpint (VALUE (loaded, COLLECTIVES, "comm_group", 0), ==, 0);
}

static void
test_gaps_are_reported (void)
{
  static const char *const cases[][2] = {
    { "gpu.no-kernels", EVENTS (LAUNCH (1, 1)) },
    { "gpu.no-kernels", "'deviceProperties':[{'id':0}],'traceEvents':[" OP ("a", 1, 1, "") "{'ph':{" },
    { "gpu.untimed-events", EVENTS (KERNEL ("k", 1, null, 1)) },
    { "gpu.untimed-events", EVENTS (NOTE ("ProfilerStep#1", null, 5, "") KERNEL ("k", 1, 1, 1)) },
    { "kineto.unknown-events", EVENTS (OP ("a", 1, 1, "") SLICE ("npu_kernel", "k", 0, 0, 1, 1, "")) },
    { "model.impossible-time", EVENTS (OP ("a", 1, -1, "") KERNEL ("k", 1, 1, 1)) },
    { "model.impossible-time", EVENTS (KERNEL ("k", 1, 1, 1)) ",'baseTimeNanoseconds':9223372036854775807" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspLoaded) loaded = load_trace (cases[i][1]);

      g_test_message ("%s", cases[i][1]);
      g_assert_true (msp_loaded_says (loaded, cases[i][0]));
    }
}

/* clang-format on */

static void
test_empty_trace_is_refused (void)
{
  const char *folder = msp_test_scratch_dir ();

  put_json (folder, "a.pt.trace.json", "{" EVENTS ("") "}");
  g_autoptr (MspLoaded) loaded = msp_test_try_load (folder, NULL);
  g_assert_null (loaded->model);
  g_assert_true (msp_loaded_says (loaded, "kineto.no-events"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kineto/new-trace", test_new_trace);
  g_test_add_func ("/kineto/old-trace", test_old_trace);
  g_test_add_func ("/kineto/steps-go-by-launch", test_steps_go_by_launch);
  g_test_add_func ("/kineto/collectives-and-groups", test_collectives_and_groups);
  g_test_add_func ("/kineto/unlisted-members-are-bounded", test_unlisted_members_are_bounded);
  g_test_add_func ("/kineto/backward-finds-forward", test_backward_finds_forward);
  g_test_add_func ("/kineto/memory", test_memory);
  g_test_add_func ("/kineto/several-devices", test_several_devices);
  g_test_add_func ("/kineto/rocm", test_rocm);
  g_test_add_func ("/kineto/cpu-only", test_cpu_only);
  g_test_add_func ("/kineto/gaps-are-reported", test_gaps_are_reported);
  g_test_add_func ("/kineto/empty-trace-is-refused", test_empty_trace_is_refused);
  return g_test_run ();
}
