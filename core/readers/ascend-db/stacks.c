/* PYTORCH_CALLCHAINS: a row for each frame of each operator's call stack. */
#include "core/readers/ascend-db/source.h"

typedef struct {
  gint64 chain;
  gint32 depth;
  gint32 text; /* its number in the string table */
} Frame;

static int
compare_frames (gconstpointer left, gconstpointer right)
{
  const Frame *a = left;
  const Frame *b = right;

  if (a->chain != b->chain)
    return a->chain < b->chain ? -1 : 1;
  return (a->depth > b->depth) - (a->depth < b->depth);
}

static GArray *
read_frames (const MspDbSource *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->database, "PYTORCH_CALLCHAINS", "id", "stackDepth", "stack");
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  Frame previous = { G_MININT64, G_MININT32 };
  gboolean is_sorted = TRUE;

  while (msp_scan_next (&scan))
    {
      Frame frame = { msp_scan_integer (&scan, 0),
                      msp_ascend_small_id (msp_scan_integer (&scan, 1)),
                      msp_names_find (self->strings, msp_scan_integer (&scan, 2)) };

      if (frame.text == MSP_NO_ROW)
        continue;
      is_sorted &= compare_frames (&previous, &frame) <= 0;
      previous = frame;
      g_array_append_val (frames, frame);
    }
  if (!is_sorted)
    g_array_sort (frames, compare_frames);
  return frames;
}

static MspTextId
join_frames (const MspDbSource *self, MspDraft *draft, const GArray *texts)
{
  g_autoptr (GString) stack = g_string_new (NULL);

  for (guint i = 0; i < texts->len && stack->len < self->reading->limits->string_bytes; i++)
    {
      MspSlice frame = msp_names_at (self->strings, g_array_index (texts, gint32, i));

      if (i > 0)
        g_string_append_c (stack, '\n');
      g_string_append_len (stack, frame.data, (gssize)frame.length);
    }
  return msp_ascend_text (draft, (MspSlice){ stack->str, stack->len });
}

MspRowMap *
msp_db_read_stacks (const MspDbSource *self, MspDbPart *part)
{
  g_autoptr (GArray) all = read_frames (self);
  g_autoptr (GArray) texts = g_array_new (FALSE, FALSE, sizeof (gint32));
  /* Every step repeats the same few stacks, and their numbers are far shorter than their text. */
  g_autoptr (GHashTable) joined =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  const Frame *frames = (const void *)all->data;
  MspRowMap *stacks = msp_row_map_new ();

  for (guint first = 0; first < all->len; first += texts->len)
    {
      guint count = 1;

      while (first + count < all->len && frames[first + count].chain == frames[first].chain)
        count++;
      g_array_set_size (texts, count);
      for (guint i = 0; i < count; i++)
        g_array_index (texts, gint32, i) = frames[first + i].text;

      g_autoptr (GBytes) key = g_bytes_new (texts->data, count * sizeof (gint32));
      MspTextId stack = GPOINTER_TO_UINT (g_hash_table_lookup (joined, key));
      if (stack == MSP_NULL_TEXT)
        {
          stack = join_frames (self, part->draft, texts);
          g_hash_table_insert (joined, g_steal_pointer (&key), GUINT_TO_POINTER (stack));
        }
      msp_row_map_set (stacks, frames[first].chain, (gint32)stack);
    }
  return stacks;
}
