/* Makes archives in memory, sound or not. */
#pragma once

#include "tests/readers/load-support.h"

typedef struct {
  const char *name; /* NULL ends a list */
  GBytes *content;
  const char *link_target;
} Member;

#define MEMBERS(...) ((const Member[]){ __VA_ARGS__, { NULL } })

/* All bytes and paths that these return live until the test ends. */
GBytes *text_bytes (const char *text);

/* A kernel table whose rows differ, so that it does not pack to nothing. */
GBytes *kernel_table (guint rows);

/* @kind is an ending such as `zip`, `tar.xz`, `7z`, `rar4`, `rar5`, or `gz` for a lone file.
 * @options are libarchive's, or NULL; with `encryption` among them the passphrase is PASSPHRASE. */
GBytes *pack (const char *kind, const char *options, const Member *members);
#define PASSPHRASE "open sesame"

GBytes *compress_bytes (const char *kind, GBytes *content);

/* rank0 to rankN, each with a kernel table of @rows. */
GBytes *pack_job (const char *kind, const char *options, guint ranks, guint rows);

GBytes *first_bytes (GBytes *bytes, gsize count);
GBytes *flip_byte (GBytes *bytes, gsize offset);
GBytes *join_bytes (GBytes *first, GBytes *second);

/* Where @text is found for the time @index, counting from 0. */
gsize offset_of (GBytes *bytes, const char *text, guint index);

/* Writes it under @dir, or in a new scratch folder if that is NULL, and returns its path. */
const char *save (const char *dir, const char *name, GBytes *bytes);

/* Fails the test unless there are just @ranks ranks, each with @rows kernels, and no damage. */
void assert_job (const MspLoaded *loaded, guint ranks, guint rows);

/* Fails the test unless the load failed with @code and a single line that holds @text. */
void assert_refused (const MspLoaded *loaded, int code, const char *text);
