#include "core/live/watch/piece.h"

#include "core/base/config.h"
#include "core/readers/layout.h"
#include "core/readers/small-json.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define OUTPUT_FOLDER "ASCEND_PROFILER_OUTPUT"
#define PIECE_FOLDERS "*_ascend_pt|*_ascend_ms"
#define TRACE_FILES "*.pt.trace.json|*.pt.trace.json.gz"
#define INFO_FILES "profiler_info.json|profiler_info_*.json"
#define DATABASE_FILES "ascend_*_profiler*.db"
#define OLD_TIMELINE_FILES "*timeline_display_*.json"
/* Links that lead elsewhere are followed, so this also ends a loop of them. */
#define MAX_DEPTH 6
#define MAX_INFO_BYTES (16 << 20)
#define TIME_DIGITS 13

void
msp_piece_free (MspPiece *self)
{
  g_free (self->path);
  g_free (self);
}

/* Such a link, as `latest` often is, would show the same capture under a second name. */
static gboolean
links_into (const char *folder, const struct dirent *entry, const char *tree)
{
  if (tree == NULL || (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN))
    return FALSE;

  g_autofree char *path = g_build_filename (folder, entry->d_name, NULL);
  g_autofree char *target =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? realpath (path, NULL) : NULL;
  g_autofree char *root = target != NULL ? realpath (tree, NULL) : NULL;

  if (root == NULL)
    return FALSE;

  g_autofree char *inner = g_build_filename (target, "/", NULL);
  g_autofree char *outer = g_build_filename (root, "/", NULL);

  return g_str_has_prefix (inner, outer) || g_str_has_prefix (outer, inner);
}

/* Leaves out links into @tree, which may be NULL, and hidden names, under which copying tools
 * write before they rename. */
static GPtrArray *
list_names (const char *folder, const char *tree)
{
  DIR *listing = opendir (folder);

  if (listing == NULL)
    return NULL;

  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (const struct dirent *entry; (entry = readdir (listing)) != NULL;)
    if (entry->d_name[0] != '.' && !links_into (folder, entry, tree))
      g_ptr_array_add (names, g_strdup (entry->d_name));
  closedir (listing);
  return names;
}

static const char *
find_name (const GPtrArray *names, const char *patterns)
{
  for (guint i = 0; names != NULL && i < names->len; i++)
    if (msp_name_matches (names->pdata[i], patterns))
      return names->pdata[i];
  return NULL;
}

/* For folders that were renamed, and MindSpore 2.4's `profiler`. */
static gboolean
is_piece_by_content (const char *path, const GPtrArray *names)
{
  return find_name (names, PIECE_FOLDERS) == NULL
         && (find_name (names, OUTPUT_FOLDER "|" INFO_FILES) != NULL
             || msp_name_matches (path, "*rank*_start*_stop*/profiler"));
}

static gboolean
find_below (const char *dir, const char *path, guint depth, MspPieceFunc found, gpointer data)
{
  g_autofree char *folder = g_build_filename (dir, path, NULL);
  g_autoptr (GPtrArray) names = list_names (folder, dir);

  if (names == NULL)
    return FALSE;
  if (is_piece_by_content (path, names))
    {
      found (path, data);
      return TRUE;
    }
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *child = g_build_filename (path, name, NULL);

      if (msp_name_matches (name, PIECE_FOLDERS "|" TRACE_FILES))
        found (child, data);
      else if (depth < MAX_DEPTH && !g_str_has_prefix (name, "PROF_"))
        find_below (dir, child, depth + 1, found, data);
    }
  return TRUE;
}

gboolean
msp_pieces_find (const char *dir, MspPieceFunc found, gpointer data)
{
  return find_below (dir, "", 0, found, data);
}

/* The stamp is a sum, since folders are listed in no fixed order. */
static void
add_file (MspPieceLook *look, const char *name, const struct stat *status)
{
  gint64 modified_ns =
      (gint64)((guint64)status->st_mtim.tv_sec * 1000000000u + (guint64)status->st_mtim.tv_nsec);
  guint64 mixed = ((guint64)modified_ns + g_str_hash (name)) * 0x9e3779b97f4a7c15u;

  mixed = ((mixed ^ mixed >> 29) + (guint64)status->st_size) * 0xbf58476d1ce4e5b9u;
  look->stamp = (gint64)((guint64)look->stamp + (mixed ^ mixed >> 32));
  look->size_bytes += S_ISREG (status->st_mode) ? status->st_size : 0;
  look->modified_ns = MAX (look->modified_ns, modified_ns);
}

static void
add_files (MspPieceLook *look, const char *folder, const GPtrArray *names, guint levels_below)
{
  for (guint i = 0; names != NULL && i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);
      struct stat status;

      if (stat (path, &status) != 0)
        continue;
      add_file (look, names->pdata[i], &status);
      if (S_ISDIR (status.st_mode) && levels_below > 0)
        {
          g_autoptr (GPtrArray) inner = list_names (path, NULL);

          add_files (look, path, inner, levels_below - 1);
        }
    }
}

static JsonNode *
read_info (const char *folder, const GPtrArray *names)
{
  const char *name = find_name (names, INFO_FILES);
  g_autofree char *path = name != NULL ? g_build_filename (folder, name, NULL) : NULL;
  struct stat status;

  if (path == NULL || stat (path, &status) != 0 || !S_ISREG (status.st_mode)
      || status.st_size > MAX_INFO_BYTES)
    return NULL;

  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) object = msp_config_read_object (path, &error);

  return object != NULL ? json_node_init_object (json_node_alloc (), object) : NULL;
}

/* In lower case; empty if it is not recorded. */
static char *
read_setting (JsonNode *info, const char *torch_path, const char *mindspore_path)
{
  JsonNode *node = msp_small_json_at (info, torch_path);
  g_autofree char *text =
      msp_small_json_text (node != NULL ? node : msp_small_json_at (info, mindspore_path));

  return g_ascii_strdown (text != NULL ? text : "", -1);
}

static gboolean
has_promised_files (JsonNode *info, const GPtrArray *outputs)
{
  g_autofree char *exports = read_setting (info, "config.experimental_config._export_type",
                                           "profiler_parameters.export_type");
  g_autofree char *level = read_setting (info, "config.experimental_config._profiler_level",
                                         "profiler_parameters.profiler_level");
  g_autofree char *activities =
      read_setting (info, "config.common_config.activities", "profiler_parameters.activities");
  gboolean has_database = find_name (outputs, DATABASE_FILES) != NULL;
  gboolean has_timeline = find_name (outputs, "trace_view.json*") != NULL;
  gboolean promises_kernels = strstr (activities, "npu") != NULL && strstr (level, "none") == NULL;

  if (strstr (exports, "db") != NULL && !has_database)
    return FALSE;
  if (strstr (exports, "text") == NULL)
    return has_database || has_timeline;
  return has_timeline && (!promises_kernels || find_name (outputs, "kernel_details.csv*") != NULL);
}

static void
look_at_folder (const char *folder, MspPieceLook *look)
{
  g_autofree char *output = g_build_filename (folder, OUTPUT_FOLDER, NULL);
  g_autoptr (GPtrArray) names = list_names (folder, NULL);
  g_autoptr (GPtrArray) outputs = list_names (output, NULL);
  g_autoptr (JsonNode) info = read_info (folder, names);

  if (outputs == NULL)
    {
      /* CANN's export, which comes first, shows as activity two levels down. */
      add_files (look, folder, names, 2);
      look->stage = info == NULL                                    ? MSP_PIECE_COLLECTING
                    : find_name (names, OLD_TIMELINE_FILES) != NULL ? MSP_PIECE_UNMARKED
                                                                    : MSP_PIECE_RAW;
      return;
    }

  /* Only the output counts from here on: the raw data beside it is deleted after parsing. */
  add_files (look, output, outputs, 0);
  look->stage = info == NULL                                  ? MSP_PIECE_PARSING
                : find_name (outputs, "analyse.done") != NULL ? MSP_PIECE_MARKED
                : has_promised_files (info, outputs)          ? MSP_PIECE_UNMARKED
                                                              : MSP_PIECE_PARSING;
}

gboolean
msp_piece_look (const char *dir, const char *path, MspPieceLook *look)
{
  g_autofree char *whole = g_build_filename (dir, path, NULL);
  struct stat status;

  *look = (MspPieceLook){ MSP_PIECE_TRACE };
  if (stat (whole, &status) != 0 || !(S_ISDIR (status.st_mode) || S_ISREG (status.st_mode)))
    return FALSE;
  if (S_ISDIR (status.st_mode))
    look_at_folder (whole, look);
  if (look->modified_ns == 0)
    add_file (look, "", &status);
  return TRUE;
}

guint
msp_piece_writer (const char *path)
{
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  guint hash = 0;

  for (char **part = parts; *part != NULL; part++)
    {
      char *steps = g_str_has_prefix (*part, "rank") ? strstr (*part, "_start") : NULL;

      if (steps != NULL)
        *steps = '\0';
      for (char *letter = *part; *letter != '\0'; letter++)
        if (strspn (letter, "0123456789") >= TIME_DIGITS
            && msp_name_matches (letter + strspn (letter, "0123456789"), "_ascend_*|.pt.*"))
          {
            *letter = '\0';
            break;
          }
      hash = hash * 31 + g_str_hash (*part);
    }
  return hash;
}

char **
msp_pieces_paths (const GPtrArray *pieces, const char *dir)
{
  char **paths = g_new0 (char *, pieces->len + 1);

  for (guint i = 0; i < pieces->len; i++)
    paths[i] = g_build_filename (dir, ((const MspPiece *)pieces->pdata[i])->path, NULL);
  return paths;
}

const char *
msp_piece_stage_name (MspPieceStage stage)
{
  static const char *const names[] = {
    "collecting", "raw", "parsing", "parsed", "parsed", "parsed"
  };

  return names[stage];
}
