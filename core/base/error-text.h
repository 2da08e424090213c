/* The common errors that end a run, in the user's language. They arise in code that has no
 * catalogue at hand, so the language is the process's. */
#pragma once

#include "core/base/error.h"

#include <msprof/types.h>

/* `en` until this is called, which must be before any thread starts. Other codes are ignored. */
void msp_error_set_language (const char *language);

/* The catalogue's @id, filled; or @id, if a broken installation lacks it. */
char *msp_error_text (const char *id, const MspField *fields, guint32 n_fields);

/* Sets @error, which may be NULL, to that text. */
void msp_error_say (GError **error, MspError kind, const char *id, const MspField *fields,
                    guint32 n_fields);

/* Says that @what passes the @limit that `--limit @name` sets. */
void msp_error_say_limit (GError **error, const char *what, const char *name, guint64 limit);
