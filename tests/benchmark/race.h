/* Commands measured side by side, and the table that compares them. */
#pragma once

#include <glib.h>

typedef struct {
  char *name;
  GPtrArray *argv;
  gboolean runs_once;  /* too slow to repeat: time and memory come from a single run */
  guint64 input_bytes; /* if set for all rivals, their bytes per second are compared */

  GArray *wall_s;
  GArray *cpu_s;
  guint64 peak_bytes;
} MspRival;

typedef struct {
  GPtrArray *rivals; /* the first is what the others are compared with */
  char *scratch_dir; /* removed with the race */
  char *output_dir;  /* inside scratch_dir; empty at the start of each run */
} MspRace;

MspRace *msp_race_new (GError **error);
void msp_race_free (MspRace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRace, msp_race_free)

/* The race owns the rival. Each list of arguments ends in NULL and is copied. */
MspRival *msp_race_add (MspRace *self, const char *name, const char *const *argv);
void msp_rival_append (MspRival *self, const char *const *arguments);
#define MSP_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* One round that samples memory and warms the page cache, then @repeats timed rounds. The rivals
 * take turns within a round, so that a change in the machine's load falls on all of them. */
gboolean msp_race_run (MspRace *self, guint repeats, GError **error);

void msp_race_print (const MspRace *self);
