/* --redact. The redactor is the process's, since the error that ends a run outlives its command. */
#pragma once

#include "core/cli/invocation.h"

/* Does nothing without --redact, and then neither does the rest. */
void msp_privacy_start (const MspOptions *options);
void msp_privacy_stop (void);

/* A path that a command's own flag names, so that it is known in any text. May be NULL. */
void msp_privacy_add_path (const char *path);

/* Replaces what was read with redacted copies. *@model may be NULL, and is after a failure. */
void msp_privacy_cover (MspInvocation *invocation, MspModel **model, GError **error);

/* A copy to print, of a text or a path that did not come from the model. */
char *msp_privacy_text (const char *text);
char *msp_privacy_path (const char *path);
