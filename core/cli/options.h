/* The command line as typed, in groups that commands share. */
#pragma once

#include "core/base/catalogue.h"

typedef enum {
  MSP_OPTIONS_INPUT = 1 << 0,    /* what to read, and within which limits */
  MSP_OPTIONS_ANALYSIS = 1 << 1, /* which analyzers to run, and how */
  MSP_OPTIONS_OUTPUT = 1 << 2,   /* where and in which formats to write */
} MspOptionGroups;

/* An option that was not given is NULL or FALSE. A command with flags of its own may fill these
 * from them. The values are checked where they are used. */
typedef struct {
  char **inputs; /* what is left of the command line; never NULL */
  char *language;
  char *config_file;
  char *jobs;
  gboolean is_verbose;

  char *baseline;
  const char *const *baseline_parts; /* borrowed; as in MspLoadOptions */
  char *ranks;
  char *steps;
  char *capture;
  char *memory_budget;
  char *passphrase_file;
  char **limits;
  gboolean is_strict;
  gboolean is_redacting;

  char *plugins;
  char **plugin_paths;
  char **rule_paths;
  char **settings;
  char **offered_settings; /* `KEY=VALUE` for the command's analyzer, which may not know KEY */
  char *fail_on;
  gboolean is_in_process;

  char *output_dir;
  char *formats;

  gboolean is_answered; /* --help or --version was printed, and nothing is left to do */
  gboolean has_shown_help;
} MspOptions;

void msp_options_clear (MspOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspOptions, msp_options_clear)

/* Takes @setting. It goes first, so that the user's own --set wins. */
void msp_options_prepend_setting (MspOptions *self, char *setting);

/* A shared option that cannot be honoured. It is left out of --help, and so of the man page and of
 * completion; whoever gives it all the same is told why. */
typedef struct {
  const char *name;      /* without dashes; NULL ends a table */
  const char *reason_id; /* in the catalogue */
} MspRefusal;

/* Makes every command refuse these too. For an executable that runs them in its own way. */
void msp_options_refuse_everywhere (const MspRefusal *refusals);

/* The help texts are the catalogue's `cli.<name>.usage`, `.summary` and `.description`. */
typedef struct {
  const char *name;
  MspOptionGroups groups;
  /* May be NULL. Their descriptions are catalogue ids. One that is named like a shared option only
   * stands for that in --help. */
  const GOptionEntry *own_entries;
  const MspRefusal *refusals; /* may be NULL */
} MspCommandSyntax;

/* Fills a zeroed @self. Fails with MSP_ERROR_USAGE. */
gboolean msp_options_parse (MspOptions *self, const MspCommandSyntax *syntax, char **arguments,
                            GError **error);

/* Whether @spelling, such as `--jobs` or `-j`, is a general option or one of @groups. */
gboolean msp_options_has_flag (MspOptionGroups groups, const char *spelling, gboolean *takes_value);

/* In the language of --language, else of the locale. */
MspCatalogue *msp_options_load_catalogue (const MspOptions *self, GError **error);
