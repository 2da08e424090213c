/* Tiny captures, and watchers to run on them. Capture N has steps 10N+1 to 10N+3, lasts 30 ms, and
 * begins N seconds after capture 0. state-1.sql records the traces' names, sizes and times, so
 * those must stay as they are. */
#pragma once

#include "tests/support/run.h"
#include "tests/support/support.h"

#include <gio/gio.h>

typedef struct {
  int capture;
  int rank;
  int world_size;   /* 0 records none */
  int skew_ms;      /* of its host's clock */
  int extra_us;     /* in each step */
  gboolean repeats; /* its steps are numbered from 1 */
} Rank;

char *trace_text (Rank rank);

/* These return the path. */
char *write_trace (const char *dir, Rank rank);
/* Writes both ranks of a job of two. */
void write_capture (const char *dir, int capture);

/* The stages of an Ascend profiler's folder, which is @name under @dir. */
void write_collecting (const char *dir, const char *name);
void write_raw (const char *dir, const char *name, int rank, const char *export_type);
void write_parsed (const char *dir, const char *name, Rank rank);
void write_output (const char *dir, const char *name, const char *file, const char *contents);

/* Starts msprof-host with @arguments and no output of its own. */
GSubprocess *start_program (const char *const *arguments);

/* NULL if it is absent; it must be whole otherwise. */
JsonObject *read_json (const char *dir, const char *relative_path);

/* Waits until index.json lists @count captures, and returns it. */
JsonObject *await_captures (const char *output_dir, guint count);

guint count_captures (JsonObject *index);
JsonObject *capture_at (JsonObject *index, guint position);

void add_arrival_tests (void);
void add_command_tests (void);
void add_endurance_tests (void);
void add_gloo_tests (void);
