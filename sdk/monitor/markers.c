#include "sdk/monitor/markers.h"

#include "sdk/monitor/store.h"
#include "sdk/monitor/system.h"
#include "sdk/monitor/utf8.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  bool has_start;
  bool has_end;
  bool is_recorded;
  int64_t start_ns;
  int64_t end_ns;
  int64_t owner_id;
  int64_t lane_id;
} Side;

typedef struct Marker {
  LIST_ENTRY (Marker) in_bucket; /* or among the spare ones */
  TAILQ_ENTRY (Marker) by_age;
  uint64_t id;
  bool has_two_sides;
  Side host;
  Side device;
  char domain[MSPMON_LABEL_BYTES];
  char name[MSPMON_NAME_BYTES];
} Marker;

typedef struct {
  LIST_HEAD (, Marker) buckets[MSPMON_MAX_OPEN_MARKERS];
  LIST_HEAD (, Marker) spare;
  TAILQ_HEAD (, Marker) open;
  size_t used_count;
  Marker markers[MSPMON_MAX_OPEN_MARKERS];
} Table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table *table;
static _Atomic int process_id; /* 0 while markers are not recorded */
static _Atomic uint32_t own_count;

bool
mspmon_markers_open (void)
{
  Table *fresh = mspmon_map (sizeof *fresh);

  if (fresh == NULL)
    return false;
  TAILQ_INIT (&fresh->open);
  pthread_mutex_lock (&lock);
  table = fresh;
  pthread_mutex_unlock (&lock);
  process_id = getpid ();
  return true;
}

void
mspmon_markers_close (void)
{
  process_id = 0;
  pthread_mutex_lock (&lock);
  Table *old = table;
  table = NULL;
  pthread_mutex_unlock (&lock);
  if (old != NULL)
    munmap (old, sizeof *old);
}

void
mspmon_markers_reset_in_child (void)
{
  pthread_mutex_init (&lock, NULL);
  table = NULL;
  process_id = 0;
}

static Marker *
find (uint64_t id)
{
  Marker *marker = LIST_FIRST (&table->buckets[id % MSPMON_MAX_OPEN_MARKERS]);

  while (marker != NULL && marker->id != id)
    marker = LIST_NEXT (marker, in_bucket);
  return marker;
}

static void
retire (Marker *marker)
{
  LIST_REMOVE (marker, in_bucket);
  TAILQ_REMOVE (&table->open, marker, by_age);
  LIST_INSERT_HEAD (&table->spare, marker, in_bucket);
}

static Marker *
create (uint64_t id)
{
  if (LIST_EMPTY (&table->spare) && table->used_count == MSPMON_MAX_OPEN_MARKERS)
    {
      retire (TAILQ_FIRST (&table->open));
      mspmon_store_count_dropped ();
    }

  Marker *marker = LIST_FIRST (&table->spare);
  if (marker != NULL)
    LIST_REMOVE (marker, in_bucket);
  else
    marker = &table->markers[table->used_count++];
  memset (marker, 0, offsetof (Marker, domain));
  marker->id = id;
  LIST_INSERT_HEAD (&table->buckets[id % MSPMON_MAX_OPEN_MARKERS], marker, in_bucket);
  TAILQ_INSERT_TAIL (&table->open, marker, by_age);
  return marker;
}

/* The device's side has no name of its own, so it also waits for the host's start. */
static void
record_if_whole (Marker *marker, Side *side)
{
  MspmonRecord record = MSPMON_BLANK_RECORD;
  bool is_on_device = side == &marker->device;

  if (side->is_recorded || !side->has_start || !side->has_end || !marker->host.has_start)
    return;
  record.kind = MSPMON_KIND_MARKER;
  record.id = marker->id;
  record.name = marker->name;
  record.domain = marker->domain[0] != '\0' ? marker->domain : "default";
  record.start_ns = side->start_ns;
  /* The wall clock can be set back. */
  record.end_ns = side->end_ns > side->start_ns ? side->end_ns : side->start_ns;
  *(is_on_device ? &record.device_id : &record.process_id) = side->owner_id;
  *(is_on_device ? &record.stream_id : &record.thread_id) = side->lane_id;
  mspmon_store_add (&record);
  side->is_recorded = true;
}

static void
apply (Marker *marker, const MspmonMarkerEdge *edge)
{
  Side *side = edge->is_on_device ? &marker->device : &marker->host;

  marker->has_two_sides |= edge->has_two_sides || edge->is_on_device;
  if (edge->is_start)
    {
      side->has_start = true;
      side->start_ns = edge->time_ns;
      side->owner_id = edge->owner_id;
      side->lane_id = edge->lane_id;
    }
  if (edge->is_start && !edge->is_on_device)
    {
      mspmon_utf8_copy (marker->name, sizeof marker->name, edge->name);
      mspmon_utf8_copy (marker->domain, sizeof marker->domain, edge->domain);
    }
  if (edge->is_end)
    {
      side->has_end = true;
      side->end_ns = edge->time_ns;
    }

  record_if_whole (marker, &marker->host);
  record_if_whole (marker, &marker->device);
  if (marker->host.is_recorded && (marker->device.is_recorded || !marker->has_two_sides))
    retire (marker);
}

static void
add_edge (const MspmonMarkerEdge *edge, bool may_be_first)
{
  pthread_mutex_lock (&lock);
  Marker *marker = table != NULL ? find (edge->id) : NULL;

  if (marker == NULL && table != NULL && may_be_first)
    marker = create (edge->id);
  if (marker != NULL)
    apply (marker, edge);
  pthread_mutex_unlock (&lock);
}

void
mspmon_markers_add (const MspmonMarkerEdge *edge)
{
  add_edge (edge, true);
}

/* A fork's child inherits the cache, hence the process that it belongs to. */
static int
thread_id_in (int process)
{
  static _Thread_local int cached_process;
  static _Thread_local int cached_thread;

  if (cached_process != process)
    cached_thread = (int)syscall (SYS_gettid);
  cached_process = process;
  return cached_thread;
}

static uint64_t
start_own (const char *name, const char *domain, bool is_instant)
{
  int process = process_id;

  if (process == 0)
    return 0;

  /* Apart from MSPTI's ids and from other processes', and small enough for a double. */
  MspmonMarkerEdge edge = {
    .id = (uint64_t)process << 31 | (++own_count & INT32_MAX),
    .time_ns = mspmon_clock_ns (CLOCK_REALTIME),
    .is_start = true,
    .is_end = is_instant,
    .owner_id = process,
    .lane_id = thread_id_in (process),
    .name = name,
    .domain = domain,
  };
  add_edge (&edge, true);
  return edge.id;
}

uint64_t
mspmon_range_start (const char *name, const char *domain)
{
  return start_own (name, domain, false);
}

void
mspmon_mark (const char *name, const char *domain)
{
  start_own (name, domain, true);
}

void
mspmon_range_end (uint64_t id)
{
  if (id == 0 || id >> 31 != (uint64_t)process_id)
    return;
  add_edge (
      &(MspmonMarkerEdge){ .id = id, .time_ns = mspmon_clock_ns (CLOCK_REALTIME), .is_end = true },
      false);
}
