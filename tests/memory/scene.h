/* Writes an Ascend rank from a script of allocations, and reads the memory analyzer's report. */
#pragma once

#include "tests/support/run.h"
#include "tests/support/support.h"

#define MIB (G_GINT64_CONSTANT (1) << 20)

/* Steps count from 1 and last 100 ms. Each allocation and release takes 0.1 ms. */
typedef struct Scene Scene;

/* It starts in step 1, with @older_mib allocated before the capture. */
Scene *scene_new (int older_mib);

/* Returns the block's number. The reserve grows as needed. */
int scene_allocate (Scene *self, const char *name, int size_mib);
void scene_release (Scene *self, int block);
void scene_reserve (Scene *self, int total_mib);
void scene_wait (Scene *self, int duration_ms);
void scene_next_step (Scene *self);

/* A sample of a component that only reserves, such as `APP`. */
void scene_sample (Scene *self, const char *component, int reserved_mib);

/* Writes it into @dir and frees it. Returns the folder of its tables. */
char *scene_write (Scene *self, const char *dir, int rank);

/* These run the analyzer alone and expect success. @setting may be NULL. */
MspTestRun *run_memory (const char *input, const char *setting);
MspTestRun *run_scene (Scene *self, const char *setting);

JsonNode *cell (const MspTestRun *run, const char *table, int row, const char *column);
double cell_mib (const MspTestRun *run, const char *table, int row, const char *column);
double evidence_mib (JsonObject *finding, const char *name);

/* A column of the first row of `holders` for @holder. */
double holder_mib (const MspTestRun *run, const char *holder, const char *column);

JsonObject *expect_finding (const MspTestRun *run, const char *id, const char *severity);
void assert_calm (const MspTestRun *run);
