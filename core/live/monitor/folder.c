#include "core/live/monitor/folder.h"

#include "core/base/error.h"
#include "core/parse/number.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#define MAX_DEPTH 3

typedef struct {
  MspSeries *series;
  char *newest_path;
} Known;

struct MspFolderScan {
  MspInlet *inlet;
  GPtrArray *series;
  GRegex *file_name;
  GHashTable *depths;      /* of each folder to list; 0 if it is listed only for `first_paths` */
  GHashTable *first_paths; /* by series: the oldest of its files that the user named */
  GHashTable *known;       /* Known, by series */
  GHashTable *seen;        /* each path, with the number of the last scan that listed it */
  guint scan_count;
};

static void
known_free (gpointer data)
{
  g_free (((Known *)data)->newest_path);
  g_free (data);
}

MspFolderScan *
msp_folder_scan_new (MspInlet *inlet, GPtrArray *series)
{
  MspFolderScan *self = g_new (MspFolderScan, 1);

  *self = (MspFolderScan){
    inlet,
    series,
    g_regex_new ("^(.*/msmonitor_[0-9]+)_[0-9]+_(-?[0-9]+)\\.jsonl$",
                 G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, known_free),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  return self;
}

void
msp_folder_scan_free (MspFolderScan *self)
{
  g_regex_unref (self->file_name);
  g_hash_table_unref (self->depths);
  g_hash_table_unref (self->first_paths);
  g_hash_table_unref (self->known);
  g_hash_table_unref (self->seen);
  g_free (self);
}

/* @path with a star for its time; NULL if it is not msMonitor's. */
static char *
name_series (const MspFolderScan *self, const char *path, gint32 *rank)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (self->file_name, path, 0, &match))
    return NULL;

  g_autofree char *head = g_match_info_fetch (match, 1);
  g_autofree char *digits = g_match_info_fetch (match, 2);
  gint64 number = msp_parse_integer (msp_slice (digits));

  *rank = number >= 0 && number <= G_MAXINT32 ? (gint32)number : MSP_NULL_I32;
  return g_strdup_printf ("%s_*_%s.jsonl", head, digits);
}

static MspSeries *
add_series (MspFolderScan *self, const char *name, gint32 rank)
{
  MspSeries *series = msp_series_new (self->inlet, name, rank);

  g_ptr_array_add (self->series, series);
  return series;
}

gboolean
msp_folder_scan_add (MspFolderScan *self, const char *path, GError **error)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  gint32 rank = MSP_NULL_I32;
  g_autofree char *name = name_series (self, whole, &rank);

  if (access (whole, R_OK) != 0)
    {
      gboolean is_absent = errno == ENOENT;

      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", path, g_strerror (errno));
      if (is_absent)
        msp_error_add_code (error, "input.not-found");
      return FALSE;
    }

  if (g_file_test (whole, G_FILE_TEST_IS_DIR))
    g_hash_table_insert (self->depths, g_strdup (whole), GUINT_TO_POINTER (MAX_DEPTH));
  else if (name != NULL)
    {
      const char *first = g_hash_table_lookup (self->first_paths, name);
      g_autofree char *folder = g_path_get_dirname (whole);

      if (first == NULL || strcmp (whole, first) < 0)
        g_hash_table_insert (self->first_paths, g_strdup (name), g_strdup (whole));
      if (!g_hash_table_contains (self->depths, folder))
        g_hash_table_insert (self->depths, g_strdup (folder), NULL);
    }
  else if (g_hash_table_insert (self->first_paths, g_strdup (whole), NULL))
    msp_series_add (add_series (self, path, MSP_NULL_I32), whole, FALSE);
  return TRUE;
}

static gboolean
is_wanted (const MspFolderScan *self, const char *path, guint depth)
{
  gint32 rank = 0;
  g_autofree char *name = name_series (self, path, &rank);
  const char *first = name != NULL ? g_hash_table_lookup (self->first_paths, name) : NULL;

  return name != NULL && (depth > 0 || (first != NULL && strcmp (path, first) >= 0));
}

static void
list_folder (MspFolderScan *self, const char *folder, guint depth, GPtrArray *new_paths)
{
  DIR *listing = opendir (folder);

  if (listing == NULL)
    return;
  for (const struct dirent *entry; (entry = readdir (listing)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, entry->d_name, NULL);

      if (g_str_has_suffix (entry->d_name, ".jsonl"))
        {
          gboolean is_seen = g_hash_table_contains (self->seen, path);

          if (!is_seen && !is_wanted (self, path, depth))
            continue;
          if (!is_seen)
            g_ptr_array_add (new_paths, g_strdup (path));
          g_hash_table_insert (self->seen, g_steal_pointer (&path),
                               GUINT_TO_POINTER (self->scan_count));
        }
      else if (depth > 1 && entry->d_name[0] != '.'
               && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN))
        list_folder (self, path, depth - 1, new_paths);
    }
  closedir (listing);
}

static gboolean
is_listed (const MspFolderScan *self, const char *path)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->seen, path)) == self->scan_count;
}

static void
add_file (MspFolderScan *self, const char *path)
{
  gint32 rank = MSP_NULL_I32;
  g_autofree char *name = name_series (self, path, &rank);
  Known *known = g_hash_table_lookup (self->known, name);

  if (known == NULL)
    {
      known = g_new0 (Known, 1);
      known->series = add_series (self, name, rank);
      g_hash_table_insert (self->known, g_strdup (name), known);
    }
  /* The writer deletes the oldest first. If the last that we know is gone, so may be the next. */
  else if (!is_listed (self, known->newest_path))
    msp_followed_job_lose (self->inlet->job, MSP_LOSS_FILES, 1, name);

  g_free (known->newest_path);
  known->newest_path = g_strdup (path);
  msp_series_add (known->series, path, TRUE);
}

/* A listing can fail for a moment, and a file that was forgotten then would be read twice. */
static gboolean
is_deleted (gpointer path, G_GNUC_UNUSED gpointer scan_number, gpointer self)
{
  if (is_listed (self, path) || access (path, F_OK) == 0 || errno != ENOENT)
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (path);

  return access (folder, R_OK) == 0;
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *)left, *(char *const *)right);
}

void
msp_folder_scan_run (MspFolderScan *self)
{
  g_autoptr (GPtrArray) new_paths = g_ptr_array_new_with_free_func (g_free);
  GHashTableIter iter;
  gpointer folder = NULL;
  gpointer depth = NULL;

  self->scan_count++;
  g_hash_table_iter_init (&iter, self->depths);
  while (g_hash_table_iter_next (&iter, &folder, &depth))
    list_folder (self, folder, GPOINTER_TO_UINT (depth), new_paths);
  g_ptr_array_sort (new_paths, compare_paths);
  for (guint i = 0; i < new_paths->len; i++)
    add_file (self, new_paths->pdata[i]);
  g_hash_table_foreach_remove (self->seen, is_deleted, self);
}
