#include "core/bundle/bundle.h"

#include "core/base/error.h"
#include "core/bundle/decoder.h"
#include "core/bundle/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  MspWalk walk;
  GPtrArray *sources;
} Reading;

char *
msp_bundle_display_path (const char *input)
{
  char *path = g_strdup (input);

  for (gsize length = strlen (path); length > 1 && path[length - 1] == '/'; length--)
    path[length - 1] = '\0';
  return path;
}

static void
source_free (gpointer data)
{
  MspSource *source = data;

  g_clear_pointer (&source->listing, g_ptr_array_unref);
  g_free (source->path);
  g_free (source);
}

static MspSource *
refuse (const char *path, const char *cause, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", path, cause);
  return NULL;
}

static gssize
pull_from_descriptor (gpointer data, void *buffer, gsize size_bytes, G_GNUC_UNUSED GError **error)
{
  return read (*(int *)data, buffer, size_bytes);
}

static gboolean
holds_archive (int descriptor, const char *path)
{
  g_auto (MspFlow) flow = { pull_from_descriptor, &descriptor };
  MspPacking packing = msp_sniff_packing (&flow, path);

  if (packing != MSP_PACKING_GZIP)
    return packing == MSP_PACKING_ZIP || packing == MSP_PACKING_TAR;

  g_autoptr (MspDecoder) decoder = msp_decoder_new (packing, &flow);
  g_auto (MspFlow) decoded = { msp_decoder_pull, decoder };
  return msp_sniff_packing (&decoded, path) == MSP_PACKING_TAR;
}

static MspSource *
open_source (const char *path, MspWalk *walk, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0 || access (path, R_OK) != 0)
    return refuse (path, g_strerror (errno), error);
  if (S_ISDIR (status.st_mode))
    return msp_folder_source_new (path, walk, error);
  if (!S_ISREG (status.st_mode))
    return refuse (path, "not a file or folder", error);
  if (status.st_size == 0)
    return refuse (path, "the file is empty", error);

  int descriptor = open (path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return refuse (path, g_strerror (errno), error);

  gboolean is_archive = holds_archive (descriptor, path);
  close (descriptor);
  if (is_archive)
    return msp_archive_source_new (path, walk, error);
  return msp_folder_source_new (path, walk, error);
}

static gboolean
open_sources (Reading *reading, const char *const *inputs, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) listed = g_ptr_array_new ();

  for (gsize i = 0; inputs[i] != NULL; i++)
    {
      g_autofree char *path = msp_bundle_display_path (inputs[i]);

      if (!g_hash_table_add (seen, g_canonicalize_filename (path, NULL)))
        continue;

      MspSource *source = open_source (path, &reading->walk, error);
      if (source == NULL)
        return FALSE;
      g_ptr_array_add (reading->sources, source);
      if (source->listing != NULL)
        g_ptr_array_extend (listed, source->listing, NULL, NULL);
    }
  reading->walk.visitor->announce (listed, reading->walk.data);
  return TRUE;
}

static gpointer
read_sources (gpointer data)
{
  Reading *reading = data;

  for (guint i = 0; i < reading->sources->len && !msp_walk_has_failed (&reading->walk); i++)
    {
      MspSource *source = reading->sources->pdata[i];

      source->read (source, &reading->walk);
    }
  return NULL;
}

static void
read_on_threads (Reading *reading, guint jobs)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  guint64 shares = 0;

  for (guint i = 0; i < reading->sources->len; i++)
    {
      const MspSource *source = reading->sources->pdata[i];

      shares += source->listing != NULL ? source->listing->len : 1;
    }

  /* A thread that cannot be had only leaves more to the others. */
  for (guint i = 1; i < MIN (jobs, shares); i++)
    {
      GThread *thread = g_thread_try_new ("read", read_sources, reading, NULL);

      if (thread != NULL)
        g_ptr_array_add (threads, thread);
    }
  read_sources (reading);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
}

gboolean
msp_bundle_walk (const char *const *inputs, const MspBundleOptions *options,
                 const MspBundleVisitor *visitor, gpointer data, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (source_free);
  Reading reading = { { .options = options, .visitor = visitor, .data = data }, sources };

  g_mutex_init (&reading.walk.lock);
  if (open_sources (&reading, inputs, &reading.walk.error))
    read_on_threads (&reading, options->jobs);
  g_mutex_clear (&reading.walk.lock);

  if (reading.walk.error == NULL)
    return TRUE;
  g_propagate_error (error, reading.walk.error);
  return FALSE;
}
