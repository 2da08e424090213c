/* The monitor's life: starting, stopping, reading and forks. */
#include "sdk/monitor/error.h"
#include "sdk/monitor/markers.h"
#include "sdk/monitor/mspti.h"
#include "sdk/monitor/options.h"
#include "sdk/monitor/save.h"
#include "sdk/monitor/stream.h"
#include "sdk/monitor/system.h"

#include <inttypes.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>

#define FIRST_COUNTS_BYTES (offsetof (MspmonCounts, refused_buffers) + sizeof (uint64_t))

typedef struct {
  bool is_running;
  bool is_streaming;
  MspmonKind kinds; /* 0 before the first start */
  int64_t rank;
} Session;

/* May be held for long, as while saving. Recording never takes it, and neither does a fork. */
static pthread_mutex_t control_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_in_control;
static Session session;

/* The parent's other threads are gone, with whatever locks they held, and so is its memory. */
static void
reset_in_child (void)
{
  pthread_mutex_init (&control_lock, NULL);
  is_in_control = false;
  session = (Session){ 0 };
  mspmon_stream_reset_in_child ();
  mspmon_mspti_reset_in_child ();
  mspmon_markers_reset_in_child ();
  mspmon_store_reset_in_child ();
}

__attribute__ ((constructor)) static void
watch_for_forks (void)
{
  pthread_atfork (mspmon_stream_prepare_fork, mspmon_stream_resume_in_parent, reset_in_child);
}

static bool
take_control (void)
{
  if (is_in_control)
    {
      mspmon_fail (MSPMON_ERROR_STATE, "a visitor cannot start, stop, read or save");
      return false;
    }
  pthread_mutex_lock (&control_lock);
  is_in_control = true;
  return true;
}

static MspmonStatus
leave_control (MspmonStatus status)
{
  is_in_control = false;
  pthread_mutex_unlock (&control_lock);
  return status;
}

static MspmonStatus
stop_sources (void)
{
  MspmonStatus status = mspmon_mspti_stop ();

  mspmon_markers_close ();
  mspmon_store_close ();
  return status;
}

static MspmonStatus
start (MspmonKind kinds, const MspmonOptions *options)
{
  if (session.is_running)
    return mspmon_fail (MSPMON_ERROR_STATE, "the monitor is running already; stop it first");

  char *ring = mspmon_map (options->buffer_bytes);
  if (ring == NULL)
    return mspmon_fail (MSPMON_ERROR_SYSTEM, "there is no memory for a buffer of %" PRIu64 " bytes",
                        options->buffer_bytes);
  session = (Session){ 0 };
  mspmon_store_open (ring, options->buffer_bytes);

  MspmonStatus status = MSPMON_OK;
  if ((kinds & MSPMON_KIND_MARKER) && !mspmon_markers_open ())
    status = mspmon_fail (MSPMON_ERROR_SYSTEM, "there is no memory for markers");
  if (status == MSPMON_OK)
    status = mspmon_mspti_start (options->mspti_path, kinds);
  if (status == MSPMON_OK && options->socket_path != NULL)
    status = mspmon_stream_start (options);

  if (status == MSPMON_OK)
    session = (Session){ true, options->socket_path != NULL, kinds, options->rank };
  else
    stop_sources ();
  return status;
}

MspmonStatus
mspmon_start (const char *kinds, const MspmonOptions *options)
{
  MspmonKind kind_set = 0;
  MspmonOptions complete;

  if (mspmon_parse_kinds (kinds, &kind_set) != MSPMON_OK
      || mspmon_complete_options (options, &complete) != MSPMON_OK)
    return MSPMON_ERROR_ARGUMENT;
  return take_control () ? leave_control (start (kind_set, &complete)) : MSPMON_ERROR_STATE;
}

MspmonStatus
mspmon_stop (void)
{
  if (!take_control ())
    return MSPMON_ERROR_STATE;
  if (!session.is_running)
    return leave_control (MSPMON_OK);

  MspmonStatus status = stop_sources ();
  if (session.is_streaming)
    mspmon_stream_stop ();
  session.is_running = false;
  return leave_control (status);
}

static MspmonStatus
collect (MspmonSnapshot *snapshot)
{
  if (session.kinds == 0)
    return mspmon_fail (MSPMON_ERROR_STATE, "the monitor has not been started in this process");
  if (session.is_streaming)
    return mspmon_fail (MSPMON_ERROR_STATE, "records that go to a socket are not kept; save them "
                                            "with msprof-host monitor --save");

  MspmonStatus status = mspmon_mspti_flush ();
  *snapshot = mspmon_store_snapshot ();
  return status;
}

MspmonStatus
mspmon_read (MspmonVisitor visit, void *data)
{
  MspmonSnapshot snapshot;
  MspmonRecord record;

  if (visit == NULL)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "no visitor was given");
  if (!take_control ())
    return MSPMON_ERROR_STATE;

  MspmonStatus status = collect (&snapshot);
  /* A visitor that forks comes back twice, and the child has neither the lock nor the records. */
  while (status == MSPMON_OK && is_in_control && mspmon_snapshot_next (&snapshot, &record))
    if (visit (&record, data) != 0)
      break;
  return is_in_control ? leave_control (status) : status;
}

MspmonStatus
mspmon_save (const char *path)
{
  MspmonSnapshot snapshot;

  if (path == NULL || *path == '\0')
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "no path was given");
  if (!take_control ())
    return MSPMON_ERROR_STATE;

  MspmonStatus status = collect (&snapshot);
  if (status == MSPMON_OK)
    status = mspmon_save_snapshot (&snapshot, path, session.kinds, session.rank);
  return leave_control (status);
}

MspmonStatus
mspmon_get_counts (MspmonCounts *counts)
{
  if (counts == NULL || counts->struct_size < FIRST_COUNTS_BYTES)
    return mspmon_fail (MSPMON_ERROR_ARGUMENT, "set struct_size to the size of MspmonCounts");

  MspmonCounts known = mspmon_store_snapshot ().counts;
  known.struct_size = counts->struct_size;
  known.mspti_kinds = mspmon_mspti_kinds ();
  memset (counts, 0, known.struct_size);
  memcpy (counts, &known, known.struct_size < sizeof known ? known.struct_size : sizeof known);
  return MSPMON_OK;
}
