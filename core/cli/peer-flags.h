/* Commands that take msprof-analyze's flags. Each lists them in a table; this turns them into our
 * own options, which such a command takes as well.
 *
 * A flag that is in neither set is offered to the command's analyzer as the option of that name,
 * and earns a warning if the analyzer has none. So a new recipe needs no row here. */
#pragma once

#include "core/cli/options.h"

typedef enum {
  MSP_PEER_INPUT,           /* the value is an input */
  MSP_PEER_OPTION,          /* it is appended to @becomes, such as `--ranks=` or `--set=a.b=` */
  MSP_PEER_ANALYZER_OPTION, /* it sets the option of the flag's name, if the analyzer has one */
  MSP_PEER_LANGUAGE,        /* it is --language, with `cn` for `zh` */
  MSP_PEER_COMMAND,         /* the command asks for it with msp_peer_value () */
  MSP_PEER_NO_EFFECT,
} MspPeerUse;

/* Its help text is the catalogue's `cli.<command>.<name>`. */
typedef struct {
  const char *name;        /* without dashes; NULL ends a table */
  const char *short_name;  /* such as `d` or `bp`; may be NULL */
  const char *placeholder; /* NULL for a switch, whose value is `true`; `a|b` allows only these */
  MspPeerUse use;
  const char *becomes;
  const char *unset_value; /* means the same as leaving the flag out, such as `all`; may be NULL */
} MspPeerFlag;

typedef struct {
  MspOptions options;
  GHashTable *values; /* the last value of each flag of the table, by its name */
} MspPeerArguments;

void msp_peer_arguments_clear (MspPeerArguments *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspPeerArguments, msp_peer_arguments_clear)

/* Fills a zeroed @self. Unless --help or --version was answered, there is an input afterwards.
 * Fails with MSP_ERROR_USAGE. */
gboolean msp_peer_arguments_parse (MspPeerArguments *self, const char *command,
                                   const MspPeerFlag *flags, char **arguments, GError **error);

/* NULL if the flag was not given. */
const char *msp_peer_value (const MspPeerArguments *self, const char *name);
