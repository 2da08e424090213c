/* fusible-sequences and graph-fusion. */
#include "expect.h"
#include "kernel-scene.h"

#include "tests/support/support.h"

#define LARGE "1024,1024"

static TableKernel
pass (const char *type, const char *shape)
{
  return (TableKernel){ type, 3000, NULL, { .vec = 0.1, .vector_mte2 = 0.9 }, shape, shape };
}

static MspTestRun *
advise_on_chain (TableKernel first, TableKernel between, TableKernel last)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, first);
  kernel_scene_add (scene, between);
  kernel_scene_add (scene, last);
  return kernel_scene_advise (scene, NULL);
}

static void
test_chain_keeps_one_pass (void)
{
  g_autoptr (MspTestRun) run =
      advise_on_chain (pass ("Cast", LARGE), pass ("Exp", "1024,1,1024"), pass ("Mul", LARGE));
  JsonObject *finding = expect_finding (run, "fusible-sequences");

  assert_us (recoverable_us (finding), 6000);
  assert_us (evidence_number (finding, "time_us"), 9000);
  g_assert_cmpstr (evidence_text (finding, "sequence"), ==, "Cast > Exp > Mul");
}

static void
test_chain_keeps_other_tensors_and_arithmetic (void)
{
  TableKernel add = pass ("Add", LARGE ";" LARGE);
  TableKernel erf = pass ("Erf", LARGE);

  add.outputs = LARGE;
  erf.ratios.vec = 0.85;

  g_autoptr (MspTestRun) two_inputs =
      advise_on_chain (pass ("Cast", LARGE), add, pass ("Mul", LARGE));
  g_autoptr (MspTestRun) laborious =
      advise_on_chain (pass ("Cast", LARGE), erf, pass ("Mul", LARGE));

  assert_us (recoverable_us (expect_finding (two_inputs, "fusible-sequences")), 9000.0 * 4 / 7);
  assert_us (recoverable_us (expect_finding (laborious, "fusible-sequences")), 9000 - 3150);
}

static void
test_what_breaks_a_chain (void)
{
  TableKernel compute_bound = pass ("Erf", LARGE);
  TableKernel first = pass ("Cast", LARGE);
  TableKernel last = pass ("Mul", LARGE);

  compute_bound.ratios.vec = 0.91;

  g_autoptr (MspTestRun) slight = advise_on_chain (first, (TableKernel){ "Log", 300 }, last);
  g_autoptr (MspTestRun) other_work = advise_on_chain (first, (TableKernel){ "Log", 301 }, last);
  g_autoptr (MspTestRun) arithmetic = advise_on_chain (first, compute_bound, last);
  g_autoptr (MspTestRun) other_tensor = advise_on_chain (first, pass ("Exp", "1025,1024"), last);
  g_autoptr (MspTestRun) loop = advise_on_chain (last, last, last);
  g_autoptr (MspTestRun) small =
      advise_on_chain (pass ("Cast", "1048575"), pass ("Exp", "1048575"), pass ("Mul", "1048575"));

  assert_us (recoverable_us (expect_finding (slight, "fusible-sequences")), 3000);
  expect_silence (other_work, "fusible-sequences", "clear");
  expect_silence (arithmetic, "fusible-sequences", "clear");
  expect_silence (other_tensor, "fusible-sequences", "clear");
  expect_silence (loop, "fusible-sequences", "clear");
  expect_silence (small, "fusible-sequences", "clear");
}

static MspTestRun *
advise_on_launches (int count, double dur_us, double gap_us, const char *last_type)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  for (int i = 0; i < count; i++)
    {
      kernel_scene_add (scene, (TableKernel){ "Cos", dur_us, .gap_us = 2000 });
      kernel_scene_add (scene, (TableKernel){ "Sin", dur_us, .gap_us = gap_us });
      kernel_scene_add (scene, (TableKernel){ last_type, dur_us, .gap_us = gap_us });
    }
  return kernel_scene_advise (scene, NULL);
}

static void
test_sparse_launches (void)
{
  g_autoptr (MspTestRun) sparse = advise_on_launches (6, 399, 900, "Mul");
  g_autoptr (MspTestRun) with_matmul = advise_on_launches (6, 399, 900, "MatMulV2");
  g_autoptr (MspTestRun) rare = advise_on_launches (5, 399, 900, "Mul");
  g_autoptr (MspTestRun) busy = advise_on_launches (6, 401, 900, "Mul");
  g_autoptr (MspTestRun) stalled = advise_on_launches (6, 10, 1001, "Mul");
  JsonObject *finding = expect_finding (sparse, "fusible-sequences");

  assert_us (recoverable_us (finding), 6 * 2 * 900);
  g_assert_cmpstr (evidence_text (finding, "sequence"), ==, "Cos > Sin > Mul");
  assert_us (recoverable_us (expect_finding (with_matmul, "fusible-sequences")), 6 * 900);
  expect_silence (rare, "fusible-sequences", "clear");
  expect_silence (busy, "fusible-sequences", "clear");
  expect_silence (stalled, "fusible-sequences", "clear");
}

static void
test_one_sequence_in_two_shapes_is_one_finding (void)
{
  static const char *const types[] = { "Cos", "Sin", "Mul" };
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  for (int i = 0; i < 36; i++)
    kernel_scene_add (scene, (TableKernel){ types[i % 3], 10, .gap_us = i % 3 == 0 ? 2000 : 900,
                                            .inputs = i < 18 ? "8,8" : "4,4" });

  g_autoptr (MspTestRun) run = kernel_scene_advise (scene, NULL);
  assert_us (recoverable_us (expect_finding (run, "fusible-sequences")), 12 * 2 * 900);
}

static void
test_overlapping_windows_count_once (void)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  for (int i = 0; i < 200; i++)
    kernel_scene_add (scene, (TableKernel){ "Mul", 10, .gap_us = i == 0 ? 2000 : 100 });

  g_autoptr (MspTestRun) run = kernel_scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "fusible-sequences");

  assert_us (recoverable_us (finding), 199 * 100);
  assert_us (evidence_number (finding, "wall_us"), 199 * 100 + 200 * 10);
}

static void
add_gpu_launch (GString *trace, const char *op, const char *shape, int start_us, int dur_us)
{
  g_string_append_printf (
      trace,
      ",{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":4,"
      "\"args\":{\"Input Dims\":[[%s]],\"Input type\":[\"float\"]}}"
      ",{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":1,\"tid\":1,"
      "\"ts\":%d,\"dur\":2,\"args\":{\"correlation\":%d}}"
      ",{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"void elementwise_kernel<%s>()\",\"pid\":0,"
      "\"tid\":7,\"ts\":%d,\"dur\":%d,\"args\":{\"device\":0,\"stream\":7,\"correlation\":%d}}",
      op, start_us - 5, shape, start_us - 4, start_us, op, start_us, dur_us, start_us);
}

static void
test_gpu_trace (void)
{
  g_autoptr (GString) trace = g_string_new (
      "{\"schemaVersion\":1,\"traceEvents\":[{\"ph\":\"X\",\"cat\":\"user_annotation\","
      "\"name\":\"ProfilerStep#1\",\"pid\":1,\"tid\":1,\"ts\":1000,\"dur\":20000}");

  add_gpu_launch (trace, "aten::pow", LARGE, 2000, 1000);
  add_gpu_launch (trace, "aten::exp", LARGE, 3000, 1000);
  for (int i = 0; i < 8; i++)
    add_gpu_launch (trace, "aten::add", "8", 10000 + i * 100, 10);
  g_string_append (trace, "]}");

  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "job.pt.trace.json", trace->str);
  g_autoptr (MspTestRun) run = advise_on (path, NULL);
  JsonObject *passes = expect_finding (run, "fusible-sequences");
  JsonObject *launches = find_finding_with (run, "fusible-sequences", "idle_per_step_us");

  assert_us (recoverable_us (passes), 1000);
  g_assert_cmpstr (evidence_text (passes, "sequence"), ==, "aten::pow > aten::exp");
  assert_us (recoverable_us (launches), 7 * 90);
  g_assert_true (remedy_mentions (launches, "CUDA graph"));
}

/* Each node is `name type input...`, and runs for 1000 us less than the one before it. */
static MspTestRun *
advise_on_graph (const char *const *nodes, const char *ending)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();
  g_autoptr (GString) dump = g_string_new ("name: \"model\"\ngraph {\n  name: \"main\"\n");

  for (int i = 0; nodes[i] != NULL; i++)
    {
      g_auto (GStrv) words = g_strsplit (nodes[i], " ", -1);

      g_string_append_printf (dump, "  op {\n    name: \"%s\"\n    type: \"%s\"\n", words[0],
                              words[1]);
      for (char **input = words + 2; *input != NULL; input++)
        g_string_append_printf (dump, "    input: \"%s\"\n", *input);
      g_string_append (dump, "    attr {\n key: \"k\"\n value { s: \"} \\\" op {\" func { name: "
                             "\"other\" } }\n    }\n"
                             "    input_desc {\n name: \"x\"\n shape {\n dim: 4\n dim: 8\n }\n }\n"
                             "    output_desc { shape { dim: 9 } }\n  }\n");
      kernel_scene_add (scene, (TableKernel){ words[1], 5000 - 1000 * i, .name = words[0] });
    }
  g_string_append (dump, ending);
  kernel_scene_add_file (scene, "ge_proto_00001_graph_1_Build.txt", dump->str);
  kernel_scene_add_file (scene, "pid_7_deviceid_0/ge_proto_00002_PreRunAfterBuild.txt", dump->str);
  return kernel_scene_advise (scene, NULL);
}

#define ADVISE_ON_GRAPH(...) advise_on_graph ((const char *const[]){ __VA_ARGS__, NULL }, "}\n")

static void
test_graph_pattern_spares_all_but_the_longest (void)
{
  g_autoptr (MspTestRun) run = ADVISE_ON_GRAPH ("a MatMulV2", "b MUL a:0", "c SoftmaxV2 b:0",
                                                "d BatchMatMul c:0", "e Gelu d:0");
  JsonObject *finding = expect_finding (run, "graph-fusion");
  JsonObject *table = msp_test_table (run, "advisor", "graph_patterns");

  assert_us (recoverable_us (finding), 4000 + 3000 + 2000);
  g_assert_cmpuint (msp_test_row_count (table), ==, 1);
  g_assert_cmpstr (cell_text (table, 0, "nodes"), ==, "a > b > c > d");
  g_assert_cmpstr (cell_text (table, 0, "input_shapes"), ==, "4,8 > 4,8 > 4,8 > 4,8");
  g_assert_null (msp_test_diagnostic (run, "graph.no-profile"));
}

static void
test_graph_patterns_need_their_edges (void)
{
  g_autoptr (MspTestRun) ordered = ADVISE_ON_GRAPH ("a Cast", "b Relu a:-1");
  g_autoptr (MspTestRun) one_slice = ADVISE_ON_GRAPH ("a StridedSliceD", "b ConcatD a:0 a:0");
  g_autoptr (MspTestRun) two_slices =
      ADVISE_ON_GRAPH ("a StridedSliceD", "b StridedSliceD", "c ConcatD a:0 b:0");
  g_autoptr (MspTestRun) swish =
      ADVISE_ON_GRAPH ("a Conv", "b Sigmoid a:0", "c Mul a:0 b:0", "d Quant c:0");
  g_autoptr (MspTestRun) no_shortcut =
      ADVISE_ON_GRAPH ("a Conv", "b Sigmoid a:0", "c Mul b:0", "d Quant c:0");

  expect_silence (ordered, "graph-fusion", "clear");
  expect_silence (one_slice, "graph-fusion", "clear");
  assert_us (recoverable_us (expect_finding (two_slices, "graph-fusion")), 7000);
  assert_us (recoverable_us (expect_finding (swish, "graph-fusion")), 9000);
  g_assert_cmpstr (evidence_text (expect_finding (no_shortcut, "graph-fusion"), "worst"), ==,
                   "Conv");
}

static void
test_faulty_dumps_are_reported (void)
{
  g_autoptr (MspTestRun) cut =
      advise_on_graph ((const char *const[]){ "a Cast", "b Relu a:0", NULL }, "op { name: \"c");
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  assert_us (recoverable_us (expect_finding (cut, "graph-fusion")), 4000);
  g_assert_nonnull (msp_test_diagnostic (cut, "graph.cut-short"));

  kernel_scene_add_file (scene, "notes_Build.txt", "}} not a graph");
  kernel_scene_add_file (scene, "dumps/a_Build.txt", "graph { op { name: \"a\" type: \"Conv\" } }");

  g_autoptr (MspTestRun) stray = kernel_scene_advise (scene, NULL);
  expect_silence (stray, "graph-fusion", "not-applicable");
  g_assert_nonnull (msp_test_diagnostic (stray, "graph.no-nodes"));
  g_assert_nonnull (msp_test_diagnostic (stray, "graph.no-profile"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fusion/chain-keeps-one-pass", test_chain_keeps_one_pass);
  g_test_add_func ("/fusion/chain-keeps-other-tensors-and-arithmetic",
                   test_chain_keeps_other_tensors_and_arithmetic);
  g_test_add_func ("/fusion/what-breaks-a-chain", test_what_breaks_a_chain);
  g_test_add_func ("/fusion/sparse-launches", test_sparse_launches);
  g_test_add_func ("/fusion/one-sequence-in-two-shapes-is-one-finding",
                   test_one_sequence_in_two_shapes_is_one_finding);
  g_test_add_func ("/fusion/overlapping-windows-count-once", test_overlapping_windows_count_once);
  g_test_add_func ("/fusion/gpu-trace", test_gpu_trace);
  g_test_add_func ("/fusion/graph-pattern-spares-all-but-the-longest",
                   test_graph_pattern_spares_all_but_the_longest);
  g_test_add_func ("/fusion/graph-patterns-need-their-edges", test_graph_patterns_need_their_edges);
  g_test_add_func ("/fusion/faulty-dumps-are-reported", test_faulty_dumps_are_reported);
  return g_test_run ();
}
