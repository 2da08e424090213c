/* One process's lines, as they are read from its files, a pipe or a connection. */
#pragma once

#include "core/live/monitor/clock.h"
#include "core/live/monitor/windows.h"

typedef void (*MspRecordFunc) (const MspMonitorRecord *record, gpointer user_data);

/* What all feeds share. */
typedef struct {
  MspFollowedJob *job;
  MspWindowQueue *windows;
  MspRecordFunc tap; /* sees every record of a wanted kind; may be NULL */
  gpointer tap_data;
  MspJobClock clock;
  guint64 read_bytes;
  MspJson *json;
  char *buffer;
} MspInlet;

void msp_inlet_init (MspInlet *self, MspFollowedJob *job, MspWindowQueue *windows);
void msp_inlet_clear (MspInlet *self);

/* A place in a file or stream. */
typedef struct {
  char *name;
  int descriptor;
  GString *partial;     /* a line whose end has not come */
  gboolean is_skipping; /* the rest of a line that is too long */
  gint64 line_count;
} MspLines;

/* Takes over @descriptor, which may be -1. */
void msp_lines_init (MspLines *self, const char *name, int descriptor);
void msp_lines_clear (MspLines *self);

typedef struct {
  MspInlet *inlet;
  char *name;
  gint32 rank;
  MspSender *sender; /* NULL until it has sent something */
  MspFeedClock clock;
} MspFeed;

void msp_feed_init (MspFeed *self, MspInlet *inlet, const char *name, gint32 rank);
void msp_feed_clear (MspFeed *self);

/* Reads once, and takes in the lines that are then whole. Returns as read () does. */
gssize msp_feed_read (MspFeed *self, MspLines *lines);

/* Takes in a last line without a line break. FALSE if that was cut short. */
gboolean msp_feed_end_lines (MspFeed *self, MspLines *lines);
