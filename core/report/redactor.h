/* Replaces folders, user names, host names and addresses in text with aliases such as `host-2`.
 * Aliases are counted rather than hashed, since a hashed address is found again by trying them all.
 * One thread at a time may use it. */
#pragma once

#include <glib.h>

typedef enum {
  MSP_SECRET_FOLDER,
  MSP_SECRET_USER,
  MSP_SECRET_HOST,
  MSP_SECRET_ADDRESS,
  MSP_N_SECRET_KINDS,
} MspSecretKind;

typedef struct MspRedactor MspRedactor;

MspRedactor *msp_redactor_new (void);
void msp_redactor_free (MspRedactor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspRedactor, msp_redactor_free)

/* The end of a path that this glob needs stays, so that a library's frame is still known as one. */
void msp_redactor_add_library (MspRedactor *self, const char *pattern);

/* A path that the user gave, which is then recognised in text whatever characters it holds.
 * May be NULL. */
void msp_redactor_add_path (MspRedactor *self, const char *path);

/* A user or a host, to be replaced wherever it stands as a word. */
void msp_redactor_add_name (MspRedactor *self, MspSecretKind kind, const char *name);

/* Numbers the aliases afresh, so that they do not depend on the order in which texts were seen. */
void msp_redactor_renumber (MspRedactor *self);

/* Valid UTF-8. Both also learn the names that a path gives away, as in `/home/NAME`. */
char *msp_redact_text (MspRedactor *self, const char *text);
char *msp_redact_path (MspRedactor *self, const char *path);
