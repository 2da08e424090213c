/* Numbers and untrusted text as the writers spell them, whatever the locale. */
#pragma once

#include <glib.h>
#include <msprof/types.h>

#define MSP_NUMBER_SIZE G_ASCII_DTOSTR_BUF_SIZE

/* An integer, a bool or a real, so that it reads back exactly; infinity is `INF`.
 * Returns @buffer or a constant. */
const char *msp_number_to_text (MspCell number, char buffer[MSP_NUMBER_SIZE]);

/* Valid UTF-8 that cannot steer a terminal or reorder a line: tabs and line breaks become
 * spaces, other control characters and invalid bytes U+FFFD. */
char *msp_text_neutralize (const char *text);

/* The columns that valid UTF-8 takes on a terminal. */
guint msp_text_width (const char *text);

/* Valid UTF-8 as lines of at most @width columns, broken at spaces and between wide characters. */
char **msp_text_wrap (const char *text, guint width);

/* A copy of valid UTF-8; if it has more than @max_chars characters, the last kept is an ellipsis.
 */
char *msp_text_shorten (const char *text, guint max_chars);

/* @name, or @name with `_2`, `_3` and so on, in at most @max_chars characters: the first that
 * @taken, a set that owns its strings, lacks when case is ignored. Adds it to the set. */
char *msp_text_make_unique (GHashTable *taken, const char *name, guint max_chars);
