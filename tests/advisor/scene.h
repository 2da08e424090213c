/* A tiny Ascend text profile, placed event by event, so that a test knows each cost exactly.
 * Times are microseconds from the start of the first step. */
#pragma once

#include "tests/support/run.h"

#define SCENE_STEP_US 100000.0
#define SCENE_MAIN_THREAD 10

typedef struct Scene Scene;

typedef struct {
  const char *type;
  double start_us;
  double dur_us;
  const char *core;        /* NULL: AI_VECTOR_CORE */
  const char *input_types; /* NULL: FLOAT */
  int stream;
} SceneKernel;

/* Steps follow one another, are numbered from 1 and open with a kernel of 1 us.
 * With a count of 0, the test marks step 1 itself. */
Scene *scene_new (int step_count);
void scene_free (Scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scene, scene_free)

void scene_set_cann_version (Scene *self, const char *version);
void scene_set_variable (Scene *self, const char *name, const char *value);

/* These hold for the operators added from now on. Frames are joined by `;\r\n` in JSON spelling. */
void scene_set_stack (Scene *self, const char *stack);
void scene_set_thread (Scene *self, int thread);

void scene_add_op (Scene *self, const char *name, double start_us, double dur_us);
void scene_add_frame (Scene *self, const char *name, double start_us, double dur_us);
void scene_add_runtime_call (Scene *self, const char *name, double start_us, double dur_us);
void scene_add_collection (Scene *self, double start_us, double dur_us);
void scene_add_system_call (Scene *self, const char *name, double start_us, double dur_us);

/* A sample of the host's `CPU Usage`. */
void scene_add_cpu_usage (Scene *self, int core, double time_us, double percent);

/* A sample of any other resource. A scene has one such, and @resource must outlive it. */
void scene_add_sample (Scene *self, const char *resource, const char *measure, double time_us,
                       double value);

void scene_add_control_task (Scene *self, const char *type, double start_us, double dur_us);
void scene_add_kernel (Scene *self, SceneKernel kernel);

/* An operator of 10 us that launches @kernel 20 us before it starts. */
void scene_add_launch (Scene *self, const char *op_name, SceneKernel kernel);

/* A kernel that a runtime call of 5 us launches at @launch_us. */
void scene_add_queued_kernel (Scene *self, double launch_us, SceneKernel kernel);

void scene_add_collective (Scene *self, double start_us, double dur_us);
void scene_add_transfer (Scene *self, double start_us, double dur_us, int size_bytes,
                         const char *link);

/* Writes the profile and runs the advisor on it, with one --set unless @setting is NULL. */
MspTestRun *scene_advise (const Scene *self, const char *setting);

/* The same with any one option. */
MspTestRun *scene_advise_with (const Scene *self, const char *option, const char *value);
