/* A folder or a zip that takes whole files. */
#pragma once

#include "sdk/sample/sample.h"

typedef struct Output Output;

Output *output_open (const char *path, GError **error);
gboolean output_add (Output *self, const char *name, const GString *contents, GError **error);

/* A zip appears under its name only now. */
gboolean output_finish (Output *self, GError **error);

void output_free (Output *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Output, output_free)

/* Writes one file, making its folders. */
gboolean output_write_file (const char *path, const GString *contents, GError **error);
