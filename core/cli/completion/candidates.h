/* What may come next on a command line. The answer is for our shell scripts only.
 *
 * Its first line is one of these kinds. Each further one is a candidate for the whole last word,
 * a tab, and a description.
 *
 *   words    finished words
 *   list     a comma may follow
 *   stems    more must follow
 *   files    finished words, and the shell adds files
 *   folders  the shell offers folders */
#pragma once

#include <glib.h>

/* @words are the program's name and at least one more, the last being the one under the cursor. */
gboolean msp_completion_print (char **words, GError **error);
