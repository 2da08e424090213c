/* Joins the starts and ends of markers, the library's own and MSPTI's, into records. MSPTI's may
 * come in any order, since several threads deliver its buffers at once. */
#pragma once

#include <msprof/monitor.h>
#include <stdbool.h>

/* Beyond this many unfinished markers, the oldest is dropped and counted. */
#define MSPMON_MAX_OPEN_MARKERS 16384

typedef struct {
  uint64_t id;
  int64_t time_ns;
  bool is_start; /* an instant is both */
  bool is_end;
  bool is_on_device;
  bool has_two_sides;
  int64_t owner_id; /* process or device */
  int64_t lane_id;  /* thread or stream */
  const char *name; /* these two count only at the host's start */
  const char *domain;
} MspmonMarkerEdge;

/* False if there is no memory. */
bool mspmon_markers_open (void);

/* Forgets those that are unfinished. */
void mspmon_markers_close (void);

void mspmon_markers_add (const MspmonMarkerEdge *edge);

void mspmon_markers_reset_in_child (void);
