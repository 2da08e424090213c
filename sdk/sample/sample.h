/* Simulates a distributed training job and writes it as profiles whose truth is known.
 *
 *   MspSampleOptions options = msp_sample_defaults ();
 *   options.ranks = 4;
 *   options.fault.name = "slow-dataloader";
 *   options.fault.rank = 2;
 *   g_autoptr (MspSample) sample = msp_sample_new (&options, &error);
 *   msp_sample_write (sample, MSP_SAMPLE_TEXT, "job.zip", &error);
 *   int64_t cost_ns = msp_sample_mean_fault_cost_ns (sample);
 *
 * Steps are numbered from 1, here as in the profiles. See docs/samples.md. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MSP_SAMPLE_ERROR (msp_sample_error_quark ())
GQuark msp_sample_error_quark (void);

typedef enum {
  MSP_SAMPLE_ERROR_OPTIONS,
  MSP_SAMPLE_ERROR_WRITE,
} MspSampleError;

enum {
  MSP_SAMPLE_UNSET = -1
};

typedef struct {
  const char *name;        /* a row of msp_sample_fault_kind (); NULL for a healthy job */
  double size;             /* in the fault's unit; 0 takes its default */
  int rank;                /* unset: all ranks, or the last if the fault needs a single one */
  int peer;                /* the other end of a link; unset: a neighbour of @rank */
  int stage;               /* unset: the last pipeline stage */
  const char *kernel_type; /* for slow-kernel; NULL: MatMulV2 */
  int first_step;          /* 0: from the first */
  int last_step;           /* 0: to the last */
} MspSampleFault;

typedef struct {
  uint64_t seed;
  int ranks; /* data parallel size = ranks / (tensor_parallel * pipeline_parallel) */
  int steps;
  int tensor_parallel;
  int pipeline_parallel;
  int microbatches;
  int ranks_per_host;

  int layers; /* in each pipeline stage */
  int hidden_size;
  int sequence_length;
  int vocabulary;
  int variants; /* how many names each operator and kernel goes by */

  double jitter;           /* standard deviation of each duration, as a share of it */
  int64_t clock_offset_ns; /* each host but the first is off by up to this, either way */
  int64_t start_time_s;    /* since the epoch; tells the captures of one job apart */
  int level;               /* profiler level, 0 to 2 */
  bool describe_groups;    /* write parallel_group_info, or Kineto's process-group arguments */
  bool mstx;           /* mark each forward and backward pass, and on Ascend each communication */
  const int *withheld; /* ranks that are simulated but not written */
  int n_withheld;

  MspSampleFault fault;
} MspSampleOptions;

/* A healthy job of two ranks and three steps. */
MspSampleOptions msp_sample_defaults (void);

typedef enum {
  MSP_SAMPLE_TARGET_RANKS,   /* the given rank, else all */
  MSP_SAMPLE_TARGET_RANK,    /* the given rank, else the last */
  MSP_SAMPLE_TARGET_LINK,    /* the link between rank and peer */
  MSP_SAMPLE_TARGET_STAGE,   /* the ranks of one pipeline stage */
  MSP_SAMPLE_TARGET_ROAMING, /* another rank in each step */
} MspSampleTarget;

typedef struct {
  const char *name;
  MspSampleTarget target;
  double default_size;
  double max_size;
  const char *unit;
  const char *summary;
} MspSampleFaultKind;

/* The known faults in turn; NULL past the last. */
const MspSampleFaultKind *msp_sample_fault_kind (size_t index);

typedef struct MspSample MspSample;

/* Simulates the job, and for a fault its healthy twin too. Copies what @options points to. */
MspSample *msp_sample_new (const MspSampleOptions *options, GError **error);
void msp_sample_free (MspSample *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSample, msp_sample_free)

/* The options, with the fault's defaults filled in. */
const MspSampleOptions *msp_sample_options (const MspSample *self);

/* ---- Profiles ---- */

typedef enum {
  MSP_SAMPLE_TEXT,
  MSP_SAMPLE_DB,
  MSP_SAMPLE_KINETO,
} MspSampleFormat;

/* Writes a zip if @path ends in ".zip"; else adds to the folder @path, making it if need be. */
gboolean msp_sample_write (const MspSample *self, MspSampleFormat format, const char *path,
                           GError **error);

/* Writes several captures, which must differ in start time, side by side. */
gboolean msp_sample_write_captures (const MspSample *const *captures, size_t n_captures,
                                    MspSampleFormat format, const char *path, GError **error);

/* ---- Ground truth, for withheld ranks too ---- */

/* Time spent in operations that @peer was the last to enter, until it did. */
typedef struct {
  int peer;
  int64_t wait_ns;
} MspSampleWait;

typedef struct {
  int64_t step_ns;      /* the host's span */
  int64_t preparing_ns; /* from its start to the first kernel or communication */
  int64_t computing_ns;
  int64_t communication_ns;
  int64_t overlapped_ns;
  int64_t free_ns;   /* neither, between the first and the last of them */
  int64_t bubble_ns; /* in receives */
  int kernels;       /* compute only */
  int communication_ops;
  MspSampleWait *waits;
  int n_waits;
} MspSampleStep;

const MspSampleStep *msp_sample_step (const MspSample *self, int rank, int step);

/* Step time with the fault less step time without it, as the mean over the ranks. */
int64_t msp_sample_fault_cost_ns (const MspSample *self, int step);

/* The same, as the mean over all steps. */
int64_t msp_sample_mean_fault_cost_ns (const MspSample *self);

/* Whether the fault was planted on @rank in @step. */
bool msp_sample_fault_hits (const MspSample *self, int rank, int step);

/* What the clock of @rank's host adds to the true time. */
int64_t msp_sample_clock_offset_ns (const MspSample *self, int rank);

/* All of the above as JSON. */
gboolean msp_sample_write_truth (const MspSample *self, const char *path, GError **error);
