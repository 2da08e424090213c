#include "core/live/capture/config-file.h"

#include "core/base/config.h"
#include "core/base/error-text.h"
#include "core/report/output.h"
#include "core/report/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FILE_MODE 0640
#define MAX_READ_BYTES (1 << 20)
#define MAX_WAIT_S 3
#define TICK_US 20000

static gboolean
refuse (MspError kind, const char *id, const char *path, GError **error)
{
  msp_error_say (error, kind, id, MSP_FIELDS ({ "path", msp_text (path) }));
  return FALSE;
}

gboolean
msp_config_file_open (MspConfigFile *self, const char *dir, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (dir, NULL);
  g_autoptr (GError) unreadable = NULL;

  *self = (MspConfigFile){ g_build_filename (absolute, "profiler_config.json", NULL) };
  if (dir[0] == '\0' || stat (absolute, &self->dir_status) != 0
      || !S_ISDIR (self->dir_status.st_mode))
    return refuse (MSP_ERROR_USAGE, "request.no-folder", dir, error);

  self->exists = lstat (self->path, &self->status) == 0;
  if (!self->exists && errno != ENOENT)
    return msp_output_fail (self->path, g_strerror (errno), error);
  if (self->exists && !S_ISREG (self->status.st_mode))
    return refuse (MSP_ERROR_OUTPUT, "request.not-a-file", self->path, error);
  if (self->exists && self->status.st_size <= MAX_READ_BYTES)
    self->content = msp_config_read_object (self->path, &unreadable);
  return TRUE;
}

void
msp_config_file_clear (MspConfigFile *self)
{
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->content, json_object_unref);
}

/* NULL unless it is of @type. */
static JsonNode *
find_member (const MspConfigFile *self, const char *key, GType type)
{
  JsonNode *node = self->content != NULL ? json_object_get_member (self->content, key) : NULL;

  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

MspDialect
msp_config_file_dialect (const MspConfigFile *self)
{
  static const struct {
    const char *key;
    MspDialect dialect;
  } signs[] = {
    { "experimental_config", MSP_DIALECT_TORCH },
    { "prof_dir", MSP_DIALECT_TORCH },
    { "prof_path", MSP_DIALECT_MINDSPORE_2_7 },
    { "aic_metrics", MSP_DIALECT_MINDSPORE_2_7 },
    { "aicore_metrics", MSP_DIALECT_MINDSPORE_2_4 },
    { "profile_framework", MSP_DIALECT_MINDSPORE_2_4 },
  };

  for (guint i = 0; self->content != NULL && i < G_N_ELEMENTS (signs); i++)
    if (json_object_has_member (self->content, signs[i].key))
      return signs[i].dialect;
  return 0;
}

const char *
msp_config_file_profile_dir (const MspConfigFile *self)
{
  gboolean is_torch = msp_config_file_dialect (self) == MSP_DIALECT_TORCH;
  JsonNode *node = find_member (self, is_torch ? "prof_dir" : "prof_path", G_TYPE_STRING);
  const char *dir = node != NULL ? json_node_get_string (node) : "";

  return dir[0] != '\0' && !g_str_equal (dir, "./") ? dir : NULL;
}

gint64
msp_config_file_start_step (const MspConfigFile *self)
{
  JsonNode *node = find_member (self, "start_step", G_TYPE_INT64);

  return node != NULL ? MAX (json_node_get_int (node), 0) : 0;
}

uid_t
msp_config_file_guess_owner (const MspConfigFile *self)
{
  if (self->exists)
    return self->status.st_uid;
  return geteuid () == 0 ? self->dir_status.st_uid : geteuid ();
}

static gboolean
give_to_owner (const MspConfigFile *self, int descriptor, uid_t owner, GError **error)
{
  struct stat status;

  if (fchmod (descriptor, FILE_MODE) != 0)
    return msp_output_fail (self->path, g_strerror (errno), error);

  gboolean is_given =
      fchown (descriptor, owner, self->exists ? self->status.st_gid : (gid_t)-1) == 0
      || fchown (descriptor, owner, (gid_t)-1) == 0;

  /* Some file systems take these calls and do nothing, and some refuse what is already so. */
  if (fstat (descriptor, &status) != 0)
    return msp_output_fail (self->path, g_strerror (errno), error);
  if (status.st_mode & (S_IWGRP | S_IWOTH))
    return refuse (MSP_ERROR_OUTPUT, "request.mode-lost", self->path, error);
  if (status.st_uid != owner)
    msp_error_say (error, MSP_ERROR_OUTPUT, is_given ? "request.owner-lost" : "request.other-owner",
                   MSP_FIELDS ({ "path", msp_text (self->path) }, { "uid", msp_int (owner) }));
  return status.st_uid == owner;
}

/* Waits rather than set a time ahead, and asks the file system, whose clock may not be ours.
 * torch_npu also compares with the job's start, which was at the latest just now. */
static gboolean
move_to_later_second (const MspConfigFile *self, int descriptor, MspDialect dialect, GError **error)
{
  struct stat status;

  if (fstat (descriptor, &status) != 0)
    return msp_output_fail (self->path, g_strerror (errno), error);

  time_t passed = self->exists ? self->status.st_mtime : 0;

  /* MindSpore takes any other time for a change. */
  if (passed > status.st_mtime + MAX_WAIT_S)
    return dialect != MSP_DIALECT_TORCH
           || refuse (MSP_ERROR_OUTPUT, "request.time-ahead", self->path, error);
  if (dialect == MSP_DIALECT_TORCH)
    passed = MAX (passed, status.st_mtime);
  for (guint i = 0; status.st_mtime <= passed; i++)
    {
      if (i > (MAX_WAIT_S + 2) * G_USEC_PER_SEC / TICK_US)
        return refuse (MSP_ERROR_OUTPUT, "request.time-ahead", self->path, error);
      g_usleep (TICK_US);
      if (futimens (descriptor, NULL) != 0 || fstat (descriptor, &status) != 0)
        return msp_output_fail (self->path, g_strerror (errno), error);
    }
  return TRUE;
}

static gboolean
fill (const MspConfigFile *self, const char *temporary_path, const char *text, MspDialect dialect,
      uid_t owner, GError **error)
{
  /* The folder may be another user's, so a link put in the file's place is not followed. */
  int descriptor = open (temporary_path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);

  if (descriptor < 0)
    return msp_output_fail (self->path, g_strerror (errno), error);

  gboolean is_filled = dprintf (descriptor, "%s", text) >= 0 && fsync (descriptor) == 0;

  if (!is_filled)
    msp_output_fail (self->path, g_strerror (errno), error);
  is_filled = is_filled && give_to_owner (self, descriptor, owner, error)
              && move_to_later_second (self, descriptor, dialect, error);
  if (close (descriptor) != 0 && is_filled)
    return msp_output_fail (self->path, g_strerror (errno), error);
  return is_filled;
}

gboolean
msp_config_file_replace (const MspConfigFile *self, const char *text, MspDialect dialect,
                         uid_t owner, GError **error)
{
  g_autofree char *dir = g_path_get_dirname (self->path);

  msp_scratch_sweep (dir);

  g_autofree char *temporary_path = msp_scratch_create (dir);

  if (temporary_path == NULL)
    return msp_output_fail (self->path, g_strerror (errno), error);
  if (fill (self, temporary_path, text, dialect, owner, error)
      && (rename (temporary_path, self->path) == 0
          || msp_output_fail (self->path, g_strerror (errno), error)))
    return TRUE;
  unlink (temporary_path);
  return FALSE;
}
