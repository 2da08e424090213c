/* profiler_config.json, which a running job polls. One bad version of it can end MindSpore's
 * polling for good, so it is only ever replaced whole, by a file that passes the job's checks. */
#pragma once

#include "core/live/capture/switches.h"

#include <sys/stat.h>

typedef struct {
  char *path; /* absolute */
  struct stat dir_status;
  struct stat status; /* if it exists */
  gboolean exists;
  JsonObject *content; /* NULL if it is absent or no JSON object */
} MspConfigFile;

/* Looks at the one in @dir. @self must be cleared even when this fails. */
gboolean msp_config_file_open (MspConfigFile *self, const char *dir, GError **error);
void msp_config_file_clear (MspConfigFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspConfigFile, msp_config_file_clear)

/* Whose keys it has; 0 if they do not tell. */
MspDialect msp_config_file_dialect (const MspConfigFile *self);

/* The folder for profiles that it names, borrowed; NULL if it leaves that to the job. */
const char *msp_config_file_profile_dir (const MspConfigFile *self);

/* 0 if it asks for nothing. */
gint64 msp_config_file_start_step (const MspConfigFile *self);

/* The job's user: the owner of the file, which the job makes. Without a file it is we, or for root
 * the owner of the folder. */
uid_t msp_config_file_guess_owner (const MspConfigFile *self);

/* May take a second or two, since the new time must be in a later second than the old. A failure,
 * which is MSP_ERROR_OUTPUT, leaves the old file as it was. */
gboolean msp_config_file_replace (const MspConfigFile *self, const char *text, MspDialect dialect,
                                  uid_t owner, GError **error);
