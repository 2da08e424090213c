/* The comparisons that the benchmark can make. A new one is a row in cases.c. */
#pragma once

#include "tests/benchmark/race.h"

typedef struct {
  const char *host;                  /* the msprof-host to measure */
  const char *const *host_arguments; /* NULL for the case's own */
  const char *const *inputs;         /* absolute, and as many as the case takes */
  const char *const *tables;         /* NULL for all */
  const char *peer_command;          /* or NULL */
  gint64 record_count;
} MspRequest;

typedef struct {
  const char *name;
  const char *summary;
  guint input_count;
  gboolean (*add_rivals) (MspRace *race, const MspRequest *request, GError **error);
  /* In place of that, for a case that is no race. */
  gboolean (*run) (const MspRequest *request, GError **error);
} MspCase;

/* Ends with a row that has no name. The first is the default. */
extern const MspCase msp_cases[];

/* Adds the case's rivals and, if one is asked for, the peer. */
gboolean msp_case_prepare (const MspCase *self, MspRace *race, const MspRequest *request,
                           GError **error);
