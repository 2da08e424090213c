/* The collection switches of a request, under the names that the profilers share. */
#pragma once

#include <json-glib/json-glib.h>

/* Who reads the request. Each is a bit, so that a switch can list those that know it. */
typedef enum {
  MSP_DIALECT_MINDSPORE_2_4 = 1 << 0,
  MSP_DIALECT_MINDSPORE_2_7 = 1 << 1,
  MSP_DIALECT_TORCH = 1 << 2,
  MSP_DIALECT_ENV_2_4 = 1 << 3, /* MS_PROFILER_OPTIONS */
  MSP_DIALECT_ENV_2_7 = 1 << 4,
} MspDialect;

typedef struct MspSwitches MspSwitches;

/* Everything that costs is off; the capture is parsed, to text. */
MspSwitches *msp_switches_new (MspDialect dialect);
void msp_switches_free (MspSwitches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSwitches, msp_switches_free)

/* The user's `NAME=VALUE`, or `NAME` for true. Fails with MSP_ERROR_USAGE. */
gboolean msp_switches_set (MspSwitches *self, const char *setting, GError **error);

/* What an analysis needs: raises a level, adds to a list, or turns on. The user's word stands. */
void msp_switches_require (MspSwitches *self, const char *name, const char *value);

/* Turns on what the chosen switches depend on. Fails with MSP_ERROR_USAGE if they contradict each
 * other, which a profiler would settle silently. */
gboolean msp_switches_reconcile (MspSwitches *self, GError **error);

/* The names that were required but that the dialect lacks, joined; NULL if there are none. */
char *msp_switches_list_unmet (const MspSwitches *self);

/* Those that differ from msp_switches_new ()'s, as the user would set them, joined. */
char *msp_switches_list_changed (const MspSwitches *self);

MspDialect msp_switches_dialect (const MspSwitches *self);

/* Borrowed: every switch that the dialect knows. */
JsonObject *msp_switches_values (const MspSwitches *self);

/* The position of a switch's value among its choices, of which the first means "none". */
int msp_switches_position (const MspSwitches *self, const char *name);

/* Whether torch_npu wants it within `experimental_config`. */
gboolean msp_switch_is_experimental (const char *name);
