/* A command's syntax, read from its --help. A command keeps its flags to itself, and this way a
 * new one completes without being listed anywhere. */
#pragma once

#include <glib.h>

typedef struct {
  char *letter;      /* such as `-o`, or empty */
  char *name;        /* such as `--output` */
  char *placeholder; /* empty if it takes no value */
  char *meaning;
} MspHelpFlag;

typedef struct {
  GStrv parts;   /* the words of which one must come first, as `list` does after `plugin` */
  GArray *flags; /* MspHelpFlag */
} MspHelp;

/* Replaces what @self holds, which starts zeroed. @part may be NULL. */
gboolean msp_help_read (MspHelp *self, const char *command, const char *part, GError **error);
void msp_help_clear (MspHelp *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspHelp, msp_help_clear)

/* NULL if there is none. */
const MspHelpFlag *msp_help_find_flag (const MspHelp *self, const char *spelling);
