/* Follows findings from window to window, and decides when each has appeared and cleared. */
#pragma once

#include "core/live/monitor/windows.h"

#define MSP_SLOWDOWN_ID "monitor.slowdown"

/* A finding as one window had it. It owns all that it points to. */
typedef struct {
  MspFinding finding; /* with its texts worded, its ranks folded, and no table */
  GArray *ranks;
  guint kinds; /* as in MspLiveWindow */
  gboolean has_steps;
} MspKeptFinding;

typedef struct {
  char *key;
  char *plugin;
  MspKeptFinding *latest;
  MspKeptFinding *worst; /* of the highest severity, the latest */
  MspKeptFinding *told;  /* NULL unless it is active */
  guint window_count;
  guint appearance_count;
  guint recent_count; /* windows that had it since it was last told or cleared */
  guint miss_count;   /* windows in a row that could have had it, and did not */
  gint64 first_ns;
  gint64 last_ns;
  guint last_update;
} MspTracked;

typedef enum {
  MSP_CHANGE_APPEARED,
  MSP_CHANGE_CHANGED, /* it became graver, or moved to other ranks */
  MSP_CHANGE_CLEARED,
} MspChangeKind;

typedef void (*MspChangeFunc) (MspChangeKind kind, const MspTracked *tracked, gpointer user_data);

typedef struct {
  GPtrArray *items; /* MspTracked, oldest first */
  GHashTable *by_key;
  guint update_count;
} MspTracker;

MspTracker *msp_tracker_new (void);
void msp_tracker_free (MspTracker *self);

void msp_tracker_update (MspTracker *self, const MspLiveWindow *window, const MspReport *report,
                         MspChangeFunc func, gpointer user_data);

/* The active MspTracked, gravest first, in a new array that borrows them. */
GPtrArray *msp_tracker_list_active (const MspTracker *self);
