/* What a file's path says about the profile that it belongs to. */
#pragma once

#include <glib.h>

#define MSP_MONITOR_FILE_NAMES "msmonitor_*_*_*.jsonl"

typedef struct {
  const char *name;   /* the last part of the path, which it points into */
  char *root;         /* the folder of its profile, above the profiler's own subfolders */
  gint32 device;      /* from a `device_N` folder, else null */
  gboolean is_msprof; /* laid out by msprof rather than by a framework */
  gboolean
      marks_framework; /* shows that its root is a framework's folder, whatever that is named */
} MspPlace;

MspPlace msp_place_of (const char *path);
void msp_place_clear (MspPlace *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspPlace, msp_place_clear)

/* The folder that holds @root if that is a `PROF_*`, else NULL. Where that is a framework's
 * folder, the two are one profile. */
char *msp_layout_outer_root (const char *root);

/* Whether @name matches one of the `|`-separated @patterns, in which `*` is any text. */
gboolean msp_name_matches (const char *name, const char *patterns);

/* The N of `rank3`, `rank_3` or `rank-3` in the last part of @path, or null. */
gint32 msp_layout_rank_in_name (const char *path);

/* The N of `profiler_info_N.json`, or null. */
gint32 msp_layout_rank_of_info (const char *name);

/* What a user added to the profiler's name for a file: `rank3` of `rank3_trace_view.json`. */
char *msp_layout_tag_in_name (const char *path);

/* Whether @path is binary data that only CANN or the framework can turn into a profile. */
gboolean msp_layout_is_raw (const char *path);
