#include "core/bundle/bundle.h"

#include "core/base/error-text.h"
#include "core/base/threads.h"
#include "core/bundle/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STANDARD_INPUT "-"
#define MAX_LISTED_INPUTS 64

char *
msp_bundle_display_path (const char *input)
{
  char *path = g_strdup (g_str_equal (input, STANDARD_INPUT) ? "stdin" : input);

  for (gsize length = strlen (path); length > 1 && path[length - 1] == '/'; length--)
    path[length - 1] = '\0';
  return path;
}

static MspSource *
refuse (const char *path, const char *cause, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", path, cause);
  msp_error_add_code (error, g_file_test (path, G_FILE_TEST_EXISTS) ? "input.unreadable"
                                                                    : "input.not-found");
  return NULL;
}

static MspSource *
refuse_with_text (const char *path, const char *id, GError **error)
{
  g_autofree char *cause = msp_error_text (id, NULL, 0);

  return refuse (path, cause, error);
}

static void
read_standard_input (MspSource *self, MspWalk *walk)
{
  if (msp_source_claim (self) == 0)
    msp_unpack_descriptor (walk, &self->item, STDIN_FILENO);
}

static void
read_pipe (MspSource *self, MspWalk *walk)
{
  if (msp_source_claim (self) > 0)
    return;

  int descriptor = open (self->item.path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    {
      msp_walk_report_unreadable (walk, self->item.path, g_strerror (errno));
      return;
    }
  msp_unpack_descriptor (walk, &self->item, descriptor);
  close (descriptor);
}

static gssize
pull_for_sniffing (gpointer data, void *buffer, gsize size_bytes, G_GNUC_UNUSED GError **error)
{
  return read (*(int *)data, buffer, size_bytes);
}

/* NULL unless it is an archive whose files can be announced. */
static MspSource *
list_archive (MspItem *item, MspWalk *walk)
{
  item->descriptor = open (item->path, O_RDONLY | O_CLOEXEC);
  if (item->descriptor < 0)
    return NULL;

  g_auto (MspFlow) flow = { pull_for_sniffing, &item->descriptor };
  MspStamp stamp = msp_stamp_take (item->descriptor);
  MspSource *source = msp_archive_source_new (item, msp_sniff_packing (&flow, item->path), walk);

  if (source != NULL)
    source->stamp = stamp;
  else if (msp_stamp_is_stale (&stamp, item->descriptor, item->path))
    msp_walk_report_change (walk, item);
  close (item->descriptor);
  item->descriptor = -1;
  return source;
}

static MspSource *
open_source (const char *input, MspItem *item, MspWalk *walk, GError **error)
{
  gboolean is_standard = g_str_equal (input, STANDARD_INPUT);
  struct stat status;

  if (is_standard && isatty (STDIN_FILENO))
    return refuse (item->path, "it is a terminal; pipe an archive or a file into it", error);
  if (!is_standard && (stat (item->path, &status) != 0 || access (item->path, R_OK) != 0))
    return errno == ENOENT ? refuse_with_text (item->path, "fatal.not-found", error)
                           : refuse (item->path, g_strerror (errno), error);
  if (is_standard || S_ISFIFO (status.st_mode))
    {
      walk->is_total_unknown = TRUE;
      return msp_source_new (item, is_standard ? read_standard_input : read_pipe);
    }
  if (S_ISDIR (status.st_mode))
    return msp_folder_source_new (item, walk, error);
  if (!S_ISREG (status.st_mode))
    return refuse (item->path, "not a file, folder or pipe", error);
  if (status.st_size == 0)
    return refuse_with_text (item->path, "fatal.empty", error);

  /* A listed archive stays open, and a shell's `*` can name more than a process may hold. */
  MspSource *source = walk->sources.length < MAX_LISTED_INPUTS ? list_archive (item, walk) : NULL;
  if (source == NULL)
    return msp_folder_source_new (item, walk, error);
  walk->total_bytes += (guint64)status.st_size;
  return source;
}

static void
gather_paths (MspSource *source, GPtrArray *paths)
{
  const char *prefix = source->packing != MSP_PACKING_NONE ? source->item.path : "";

  source->is_announced = source->listing != NULL;
  for (guint i = 0; source->is_announced && i < source->listing->len; i++)
    {
      g_autofree char *path = g_strconcat (prefix, source->listing->pdata[i], NULL);

      g_ptr_array_add (paths, msp_path_without_compression (path));
    }
}

/* Whether a folder above @input is an input too. */
static gboolean
is_covered (GHashTable *all, const char *input)
{
  g_autofree char *path = g_canonicalize_filename (input, NULL);

  if (g_str_equal (input, STANDARD_INPUT)
      || !g_file_test (path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
    return FALSE;
  for (char *slash; (slash = strrchr (path, '/')) != NULL;)
    {
      *slash = '\0';
      if (g_hash_table_contains (all, path))
        return TRUE;
    }
  return FALSE;
}

static void
open_sources (MspWalk *walk, const char *const *inputs, guint64 *entry_counts)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) all = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (gsize i = 0; inputs[i] != NULL; i++)
    g_hash_table_add (all, g_canonicalize_filename (inputs[i], NULL));
  for (gsize i = 0; inputs[i] != NULL && !msp_walk_has_failed (walk); i++)
    {
      g_autofree char *path = msp_bundle_display_path (inputs[i]);
      g_auto (MspItem) item = msp_item_new (path, &entry_counts[i]);
      GError *error = NULL;

      item.is_input = TRUE;
      if (!g_hash_table_add (seen, g_canonicalize_filename (inputs[i], NULL))
          || is_covered (all, inputs[i]))
        continue;

      g_autoptr (MspSource) source = open_source (inputs[i], &item, walk, &error);
      if (source == NULL)
        {
          msp_walk_fail (walk, error);
          return;
        }
      gather_paths (source, paths);
      msp_walk_offer (walk, source);
    }
  walk->visitor->announce (paths, walk->data);
}

gboolean
msp_bundle_walk (const char *const *inputs, const MspBundleOptions *options,
                 const MspBundleVisitor *visitor, gpointer data, GError **error)
{
  g_autofree guint64 *entry_counts = g_new0 (guint64, g_strv_length ((char **)inputs));
  g_autoptr (GHashTable) reported = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  MspWalk walk = { options, visitor, data, .reported = reported };

  g_mutex_init (&walk.lock);
  g_cond_init (&walk.has_changed);
  open_sources (&walk, inputs, entry_counts);
  msp_run_on_threads (msp_walk_work, &walk, options->jobs);
  g_cond_clear (&walk.has_changed);
  g_mutex_clear (&walk.lock);

  if (walk.error == NULL)
    return TRUE;
  g_propagate_error (error, walk.error);
  return FALSE;
}
