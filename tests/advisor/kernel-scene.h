/* A tiny Ascend profile made of its tables, with shapes, pipe ratios and transfers, so that a test
 * knows each cost exactly. Times are microseconds from the start of its one step. */
#pragma once

#include "tests/support/run.h"

#define KERNEL_SCENE_STEP_US 100000.0

typedef struct KernelScene KernelScene;

typedef struct {
  double mac;
  double cube_mte2;
  double fixpipe;
  double vec;
  double vector_mte2;
} SceneRatios;

typedef struct {
  const char *type;
  double dur_us;
  const char *core; /* NULL: AI_VECTOR_CORE */
  SceneRatios ratios;
  const char *inputs; /* shapes of FLOAT tensors, like the next */
  const char *outputs;
  double gap_us;     /* after the kernel before it */
  int block_dim;     /* 0: one block for each core */
  const char *name;  /* NULL: the type */
  const char *state; /* NULL: dynamic */
} TableKernel;

typedef struct {
  double start_us;
  double dur_us;
  const char *transport;
  double size_mb;
  double transit_us;
} TableTransfer;

/* The step opens and closes with a kernel of 1 us. The chip has 20 and 40 cores at 1800 MHz. */
KernelScene *kernel_scene_new (void);
void kernel_scene_free (KernelScene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KernelScene, kernel_scene_free)

void kernel_scene_add (KernelScene *self, TableKernel kernel);
void kernel_scene_add_transfer (KernelScene *self, TableTransfer transfer);
void kernel_scene_set_clock (KernelScene *self, double start_us, int mhz);
void kernel_scene_add_runtime_call (KernelScene *self, const char *name, double start_us);

/* @path starts at the rank's folder. */
void kernel_scene_add_file (const KernelScene *self, const char *path, const char *contents);

/* Writes the profile and runs the advisor on it, with one --set unless @setting is NULL. */
MspTestRun *kernel_scene_advise (const KernelScene *self, const char *setting);

/* Runs the advisor on any input. */
MspTestRun *advise_on (const char *path, const char *setting);

/* The rule's first finding whose evidence has @name, or NULL. */
JsonObject *find_finding_with (const MspTestRun *run, const char *rule, const char *name);

/* A rule that compares ranks made no finding, and this is why. */
void expect_job_silence (const MspTestRun *run, const char *rule, const char *outcome);

const char *cell_text (JsonObject *table, guint row, const char *column);
