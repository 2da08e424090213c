/* Files in an archive. libarchive reads forwards only, so in a zip or tar that can be listed, each
 * thread opens a handle of its own and makes one pass, stopping at the entries that it claims.
 * Anything else is read through by one thread. */
#include "core/bundle/cursor.h"
#include "core/bundle/ending.h"

typedef struct {
  MspWalk *walk;
  const MspItem *item;
  MspFlow *flow; /* the archive's own bytes; NULL if it is read by seeking */
  MspCursor *cursor;
  gboolean is_listed;
} Pass;

static void
report_archive (const Pass *pass, const GError *harm, guint64 offset, const char *last_name)
{
  const GError *upstream = pass->flow != NULL ? pass->flow->error : NULL;

  if (upstream == NULL || !g_error_matches (harm, upstream->domain, upstream->code))
    msp_walk_report (pass->walk, pass->item, harm, offset, last_name);
}

/* Returns whether it failed in a way that concerns the whole archive. */
static gboolean
read_entry (const Pass *pass, const char *name, gboolean must_drain)
{
  g_auto (MspItem) item = msp_item_enter (pass->item, name);
  g_auto (MspFlow) flow = { msp_cursor_pull, pass->cursor };
  gboolean is_wanted = msp_walk_wants (pass->walk, item.path);

  item.is_in_stream = !pass->is_listed;

  g_autofree char *last_inside = is_wanted ? msp_unpack (pass->walk, &item, &flow) : NULL;
  if (must_drain || last_inside != NULL)
    msp_flow_drain (&flow);
  if (flow.error == NULL)
    return FALSE;

  gboolean ends_archive = !pass->is_listed && msp_cursor_state (pass->cursor)->is_dead;
  if (ends_archive || !g_error_matches (flow.error, MSP_HARM, MSP_HARM_CORRUPT))
    report_archive (pass, flow.error, pass->is_listed ? 0 : msp_cursor_offset (pass->cursor),
                    pass->is_listed ? "" : name + 1);
  else if (is_wanted)
    msp_walk_report (pass->walk, &item, flow.error, flow.position, last_inside);
  return ends_archive;
}

/* A damaged entry can end a handle, and the entries after it are still good. */
static gboolean
seek_file (Pass *pass, MspPacking packing, guint *files_passed, guint wanted)
{
  for (int attempt = 0; attempt < 2; attempt++)
    {
      if (pass->cursor == NULL)
        pass->cursor = msp_cursor_new (pass->walk, pass->item, packing, NULL);
      while (*files_passed <= wanted && msp_cursor_next (pass->cursor))
        (*files_passed)++;
      if (*files_passed > wanted)
        return TRUE;

      g_clear_pointer (&pass->cursor, msp_cursor_free);
      *files_passed = 0;
    }
  return FALSE;
}

static void
read_claimed_entries (MspSource *self, MspWalk *walk)
{
  Pass pass = { walk, &self->item, .is_listed = TRUE };
  guint files_passed = 0;

  for (guint claim = msp_source_claim (self);
       claim < self->listing->len && !msp_walk_has_failed (walk); claim = msp_source_claim (self))
    {
      const char *name = self->listing->pdata[claim];
      g_autofree char *path = g_strconcat (self->item.path, name, NULL);

      if (!g_hash_table_contains (self->passed_over, name) && msp_walk_wants (walk, path))
        {
          if (seek_file (&pass, self->packing, &files_passed, claim))
            read_entry (&pass, name, FALSE);
          else
            msp_walk_report_unreadable (walk, path, "the archive changed while it was read");
        }
      if (self->is_announced)
        msp_walk_retire (walk, path);
    }
  g_clear_pointer (&pass.cursor, msp_cursor_free);
}

MspSource *
msp_archive_source_new (const MspItem *item, MspPacking packing, MspWalk *walk)
{
  if ((packing != MSP_PACKING_ZIP && packing != MSP_PACKING_TAR) || item->descriptor < 0
      || msp_ending_of (item->descriptor, packing) != MSP_ENDING_WHOLE
      || !msp_walk_check_depth (walk, item))
    return NULL;

  g_autoptr (MspCursor) cursor = msp_cursor_new (walk, item, packing, NULL);
  g_autoptr (GPtrArray) listing = g_ptr_array_new_with_free_func (g_free);
  const MspCursorState *state = msp_cursor_state (cursor);

  while (msp_cursor_next (cursor))
    g_ptr_array_add (listing, msp_cursor_dup_name (cursor));
  if (state->harm != NULL)
    {
      /* Read through, a zip's bad header would be skipped without a word. */
      if (packing == MSP_PACKING_ZIP && listing->len > 0)
        msp_walk_report (walk, item, state->harm, state->harm_offset,
                         (char *)listing->pdata[listing->len - 1] + 1);
      return NULL;
    }
  if (!msp_walk_count_entries (walk, item, listing->len))
    return NULL;

  MspSource *self = msp_source_new (item, read_claimed_entries);
  self->packing = packing;
  self->listing = g_steal_pointer (&listing);
  msp_source_weed (self, walk, item->path);
  msp_walk_report_links (walk, item, state->link_count);
  return self;
}

char *
msp_archive_read_through (MspWalk *walk, const MspItem *item, MspPacking packing, MspFlow *flow)
{
  g_autoptr (MspCursor) cursor = msp_cursor_new (walk, item, packing, flow);
  const MspCursorState *state = msp_cursor_state (cursor);
  Pass pass = { walk, item, flow, cursor };
  g_autofree char *name = g_strdup ("/");
  g_autofree char *name_at_harm = NULL;
  gboolean is_reported = FALSE;

  while (!is_reported && msp_cursor_next (cursor) && msp_walk_count_entries (walk, item, 1))
    {
      if (state->harm != NULL && name_at_harm == NULL)
        name_at_harm = g_strdup (name);
      g_free (name);
      name = msp_cursor_dup_name (cursor);
      if (packing == MSP_PACKING_TAR)
        msp_walk_charge (walk, item, MSP_STREAMED_ENTRY_BYTES);

      /* Left to libarchive, skipping would inflate past our limits. */
      is_reported = read_entry (&pass, name, packing != MSP_PACKING_TAR);
    }
  if (state->harm != NULL)
    report_archive (&pass, state->harm, state->harm_offset,
                    (name_at_harm != NULL ? name_at_harm : name) + 1);
  msp_walk_report_links (walk, item, state->link_count);
  return g_strdup (name + 1);
}
