/* Sources, and how the threads find one to read. */
#include "core/bundle/walk.h"

#include "core/base/threads.h"

#include <fcntl.h>
#include <unistd.h>

MspSource *
msp_source_new (const MspItem *item, void (*read) (MspSource *, MspWalk *))
{
  MspSource *self = g_atomic_rc_box_new0 (MspSource);

  self->item = msp_item_copy (item);
  if (item->descriptor >= 0)
    self->item.descriptor = fcntl (item->descriptor, F_DUPFD_CLOEXEC, 0);
  self->passed_over = g_hash_table_new (NULL, NULL);
  self->read = read;
  return self;
}

static void
source_clear (gpointer data)
{
  MspSource *self = data;

  if (self->item.descriptor >= 0)
    close (self->item.descriptor);
  msp_item_clear (&self->item);
  g_clear_pointer (&self->listing, g_ptr_array_unref);
  g_hash_table_unref (self->passed_over);
}

void
msp_source_unref (MspSource *self)
{
  g_atomic_rc_box_release_full (self, source_clear);
}

static void
pass_over (MspSource *self, MspWalk *walk, const char *prefix, char *member, const char *code)
{
  g_autofree char *path = g_strconcat (prefix, member, NULL);

  if (g_hash_table_add (self->passed_over, member) && msp_walk_wants (walk, path))
    msp_diagnostics_add (walk->options->diagnostics, MSP_DIAGNOSTIC_WARNING, code, path, NULL, 0);
}

void
msp_source_weed (MspSource *self, MspWalk *walk, const char *prefix)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) archives = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  /* Backwards, since the last of a name is the one that unpacking would leave. */
  for (guint i = self->listing->len; i-- > 0;)
    {
      char *member = self->listing->pdata[i];
      char *stem = msp_path_without_archive (member);

      if (!g_hash_table_add (names, member))
        pass_over (self, walk, prefix, member, "bundle.duplicate-name");
      if (stem != NULL && !g_hash_table_contains (self->passed_over, member))
        g_hash_table_insert (archives, stem, member);
      else
        g_free (stem);
    }
  for (guint i = 0; i < self->listing->len && g_hash_table_size (archives) > 0; i++)
    {
      g_autofree char *folder = g_strdup (self->listing->pdata[i]);

      for (char *slash = strrchr (folder, '/'); slash != NULL; slash = strrchr (folder, '/'))
        {
          *slash = '\0';

          char *archive = g_hash_table_lookup (archives, folder);
          if (archive != NULL)
            pass_over (self, walk, prefix, archive, "bundle.already-unpacked");
        }
    }
}

void
msp_walk_offer (MspWalk *self, MspSource *source)
{
  g_mutex_lock (&self->lock);
  g_queue_push_tail (&self->sources, g_atomic_rc_box_acquire (source));
  source->offer = self->sources.tail;
  g_cond_broadcast (&self->has_changed);
  g_mutex_unlock (&self->lock);
}

void
msp_walk_withdraw (MspWalk *self, MspSource *source)
{
  g_mutex_lock (&self->lock);
  if (source->offer != NULL)
    {
      g_queue_delete_link (&self->sources, g_steal_pointer (&source->offer));
      msp_source_unref (source);
    }
  g_mutex_unlock (&self->lock);
}

gboolean
msp_walk_lacks_work (MspWalk *self)
{
  g_mutex_lock (&self->lock);
  gboolean lacks_work = self->sources.length + 1 < self->options->jobs;
  g_mutex_unlock (&self->lock);
  return lacks_work;
}

static MspSource *
wait_for_source (MspWalk *self, gboolean was_busy)
{
  g_mutex_lock (&self->lock);
  self->busy_count -= was_busy;
  while (self->sources.length == 0 && self->busy_count > 0)
    {
      msp_cores_lend (1);
      g_cond_wait (&self->has_changed, &self->lock);
      msp_cores_reclaim (1);
    }

  MspSource *source = g_queue_peek_head (&self->sources);
  if (source != NULL)
    {
      source = g_atomic_rc_box_acquire (source);
      self->busy_count++;
    }
  else
    g_cond_broadcast (&self->has_changed);
  g_mutex_unlock (&self->lock);
  return source;
}

gpointer
msp_walk_work (gpointer walk)
{
  for (MspSource *source = wait_for_source (walk, FALSE); source != NULL;
       source = wait_for_source (walk, TRUE))
    {
      /* It has work for one thread only. */
      if (source->listing == NULL)
        msp_walk_withdraw (walk, source);
      if (!msp_walk_has_failed (walk))
        source->read (source, walk);
      if (msp_stamp_is_stale (&source->stamp, source->item.descriptor, source->item.path))
        msp_walk_report_change (walk, &source->item);
      msp_walk_withdraw (walk, source);
      msp_source_unref (source);
    }
  return NULL;
}
