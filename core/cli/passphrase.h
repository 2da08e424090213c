/* The passphrase of encrypted zips: the first line of a file, or what is typed when one is met. */
#pragma once

#include <glib.h>

typedef struct {
  char *text;
  gboolean is_settled; /* there is no need, or no use, to ask */
  gboolean hides_path; /* the question does not name the archive */
} MspPassphrase;

/* Leaves @self alone if @path is NULL. Fails with MSP_ERROR_USAGE. */
gboolean msp_passphrase_read (MspPassphrase *self, const char *path, GError **error);

/* An MspPassphraseFunc. It asks once, and only if someone is watching the terminal. */
const char *msp_passphrase_get (const char *archive_path, gpointer passphrase);
