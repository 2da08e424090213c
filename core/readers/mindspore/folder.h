/* What the readers of MindSpore's folder share. */
#pragma once

#include "core/readers/mindspore/mindspore.h"

/* Where the timeline's clock starts on the step trace's, in nanoseconds. */
#define MSP_MINDSPORE_ORIGIN_KEY "timeline.origin_ns"

/* The step trace and the clock's origin count in ticks of 10^this nanoseconds. */
#define MSP_MINDSPORE_TICK_EXPONENT 1

/* Steps claim the device's topic too: their clock fits no other format's kernels. */
#define MSP_MINDSPORE_TIMELINE_TOPICS (MSP_TOPIC_DEVICE_TIMELINE | MSP_TOPIC_HOST_TIMELINE)

/* Threads that tell the step marks of the timeline and of the step trace apart. */
enum {
  MSP_MINDSPORE_STEP_TRACE_THREAD = 99999,
  MSP_MINDSPORE_STEPS_THREAD = 100000,
};

extern const MspFormat msp_mindspore_format;

/* For files whose events the timeline has too, if there is one. */
extern const MspFormat msp_mindspore_spare_format;

/* A fragment of the rank and platform that the file's name gives. */
MspFragment *msp_mindspore_fragment (MspReading *reading, const MspFormat *format, MspTopic topics);

/* `Default/network/MatMul-op3` is a `MatMul`. */
MspTextId msp_mindspore_op_type (MspDraft *draft, MspSlice name);

void msp_mindspore_add_step (MspDraft *draft, gint32 step, gint64 thread, gint64 start_ns,
                             gint64 dur_ns);

/* steps.c */
void msp_mindspore_settle_steps (MspDraft *draft, const MspProfile *profile,
                                 MspDiagnostics *diagnostics);
