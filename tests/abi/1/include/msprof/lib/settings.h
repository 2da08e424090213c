/* Reading the configuration. A path is keys joined by dots, and any value may be NULL. */
#ifndef MSPROF_LIB_SETTINGS_H
#define MSPROF_LIB_SETTINGS_H

#include <msprof/plugin.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL if there is nothing at @path. */
const MspValue *msp_value_at (const MspValue *root, const char *path);

/* NaN if there is no number at @path. */
double msp_number_at (const MspValue *root, const char *path);
bool msp_flag_at (const MspValue *root, const char *path);
/* NULL if there is no text at @path. */
const char *msp_text_at (const MspValue *root, const char *path);

/* Whether @matches (@text, item) holds for one of the texts in @list. */
bool msp_matches_any (const MspValue *list, const char *text,
                      bool (*matches) (const char *text, const char *item));

/* Whether @text fits one of the shell patterns in @patterns, ignoring case. */
bool msp_matches_pattern (const MspValue *patterns, const char *text);

/* The analyzer's own section, with its options. */
static inline const MspValue *
msp_settings (MspRun *run)
{
  return run->host->config (run, NULL);
}

#ifdef __cplusplus
}
#endif

#endif
