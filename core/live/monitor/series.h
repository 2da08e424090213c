/* The files that one process writes one after another. */
#pragma once

#include "core/live/monitor/feed.h"

typedef struct {
  MspFeed feed;
  GQueue unread; /* files that may have more, oldest first */
  GQueue read;   /* the few that were last read to their end, in case they still grow */
} MspSeries;

MspSeries *msp_series_new (MspInlet *inlet, const char *name, gint32 rank);
void msp_series_free (MspSeries *self);

/* @is_rotated: the name is msMonitor's, so another file under it is a longer copy of this one. */
void msp_series_add (MspSeries *self, const char *path, gboolean is_rotated);

/* Looks whether the files that were read have grown, shrunk or been replaced. */
void msp_series_refresh (MspSeries *self);

/* Reads a piece of the first unread file, of which there must be one. */
void msp_series_read (MspSeries *self);

/* Takes in the last lines that have no line break. */
void msp_series_finish (MspSeries *self);
