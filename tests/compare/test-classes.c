/* Kernel classes that the captures and generated jobs lack, from small kernel tables. */
#include "results.h"

#define HEADER "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),"

static MspTestRun *
compare_with_itself (const char *table)
{
  return run_compare (new_profile (table), new_profile (table), NULL);
}

static void
assert_class_us (const MspTestRun *run, const char *name, double expected_us)
{
  g_assert_cmpfloat (figure (run, "overall", name, "new_us"), ==, expected_us);
}

static void
test_types_and_names_decide (void)
{
  g_autoptr (MspTestRun) run = compare_with_itself (
      HEADER "aicore_time(us),aic_mac_time(us),aic_mte2_time(us),aiv_time(us)\n"
             "1,a,FlashAttentionScore,MIX_AIC,1000,1,1,1,0,1\n"
             "1,b,FlashAttentionScoreGrad,MIX_AIC,1100,2,1,1,0,1\n"
             "1,c,PagedAttentionMaskNdKernel,MIX_AIC,1200,3,1,1,0,1\n"
             "1,d,Conv2DBackpropInput,AI_CORE,1300,4,1,1,0,0\n"
             "1,e,GroupedMatmul,AI_CORE,1400,5,1,1,0,0\n"
             "1,f,Einsum,AI_CORE,1500,6,1,1,0,0\n"
             "1,aclnnCast_Cast,Cast,AI_VECTOR_CORE,1600,7,0,0,0,1\n"
             "1,aclnnInplaceCopy_TensorMove,TensorMove,AI_VECTOR_CORE,1700,8,0,0,0,1\n"
             "1,g,Unique,AI_CPU,1800,9,N/A,N/A,N/A,N/A\n"
             "1,MatmulAllReduce,MatmulAllReduce,MIX_AIC,1900,50,30,10,20,5\n");

  assert_class_us (run, "Flash Attention (Forward) (Cube)", 1);
  assert_class_us (run, "Flash Attention (Backward) (Cube)", 2);
  assert_class_us (run, "Page Attention", 3);
  assert_class_us (run, "Conv (Backward) (Cube)", 4);
  assert_class_us (run, "Matmul (Cube)", 5);
  assert_class_us (run, "Cube", 6);
  assert_class_us (run, "Vector (Trans)", 7);
  assert_class_us (run, "SDMA (Tensor Move)", 8);
  assert_class_us (run, "Vector (No Trans)", 9);
  assert_class_us (run, "MatmulAllReduce", 50);
  assert_class_us (run, "Computing", 25);
  assert_says (difference (run, "baseline"), "title", "as long as");
}

static void
test_shared_core_is_cube_only_if_it_multiplies (void)
{
  g_autoptr (MspTestRun) run = compare_with_itself (HEADER "aicore_time(us),mac_time(us)\n"
                                                           "1,a,Add,AI_CORE,1000,1,1,0\n"
                                                           "1,b,Einsum,AI_CORE,1100,2,2,1\n");

  assert_class_us (run, "Vector", 1);
  assert_class_us (run, "Cube", 2);
}

static void
test_unlike_kernels_are_not_called_a_slowdown (void)
{
  g_autoptr (MspTestRun) run =
      run_compare (new_profile (HEADER "Block Dim\n1,a,MatMul,AI_CORE,1000,90,1\n"),
                   new_profile (HEADER "Block Dim\n1,b,Conv2D,AI_CORE,1000,10,1\n"), NULL);

  assert_says (difference (run, "baseline"), "remedy", "mostly different kernels");
  g_assert_cmpfloat (figure (run, "kernel_types", "MatMul", "base_calls"), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/classes/types-and-names-decide", test_types_and_names_decide);
  g_test_add_func ("/compare/classes/shared-core-is-cube-only-if-it-multiplies",
                   test_shared_core_is_cube_only_if_it_multiplies);
  g_test_add_func ("/compare/classes/unlike-kernels-are-not-called-a-slowdown",
                   test_unlike_kernels_are_not_called_a_slowdown);
  return g_test_run ();
}
