/* The command line of `capture`. */
#pragma once

#include "core/cli/watch/patience.h"
#include "core/live/capture/request.h"

typedef struct {
  char *config_dir;
  char *profile_dir;
  char *framework;
  char *start_step;
  char *stop_step;
  char *step_count;
  char **switches;
  char *owner;
  char *max_wait;
  MspPatienceFlags patience;
  gboolean is_waiting;
  gboolean is_printing_env;
  gboolean is_dry_run;
  gboolean is_forced;
} MspCaptureFlags;

/* Fills zeroed @self and @options, and checks that they go together. Everything here fails with
 * MSP_ERROR_USAGE. */
gboolean msp_capture_flags_parse (MspCaptureFlags *self, MspOptions *options, char **arguments,
                                  GError **error);
void msp_capture_flags_clear (MspCaptureFlags *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspCaptureFlags, msp_capture_flags_clear)

/* @found is the dialect of the file that is there, or 0. */
gboolean msp_capture_flags_dialect (const MspCaptureFlags *self, MspDialect found,
                                    MspDialect *dialect, GError **error);

/* Sets the steps of @request. */
gboolean msp_capture_flags_steps (const MspCaptureFlags *self, MspRequest *request, GError **error);

/* Leaves @owner alone without --owner. */
gboolean msp_capture_flags_owner (const MspCaptureFlags *self, uid_t *owner, GError **error);
