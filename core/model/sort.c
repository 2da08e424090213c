#include "core/model/sort.h"

typedef struct {
  guint64 start; /* from the table's earliest, so that the high digits need no pass */
  gint32 row;
} SortKey;

typedef struct {
  const char *rows;
  gsize row_size;
  gboolean has_span;
} Starts;

enum {
  DIGIT_BITS = 11,
  N_BUCKETS = 1 << DIGIT_BITS,
};

gboolean
msp_table_has_start (MspTableId table)
{
  return g_str_equal (msp_table_schema (table)->columns[0].name, "start_ns");
}

gboolean
msp_table_has_span (MspTableId table)
{
  return msp_table_has_start (table)
         && g_str_equal (msp_table_schema (table)->columns[1].name, "dur_ns");
}

static Starts
starts_of (const MspDraft *self, MspTableId table)
{
  g_assert (msp_table_has_start (table));
  return (Starts){ self->tables[table].data, msp_table_schema (table)->row_size,
                   msp_table_has_span (table) };
}

static inline const gint64 *
span_at (const Starts *starts, gint32 row)
{
  return (const void *)(starts->rows + (gsize)row * starts->row_size);
}

static inline gint64
start_at (const Starts *starts, gint32 row)
{
  return span_at (starts, row)[0] != MSP_NULL_I64 ? span_at (starts, row)[0] : G_MAXINT64;
}

static int
compare_longer_first (gconstpointer left, gconstpointer right, gpointer data)
{
  const Starts *starts = data;
  const gint64 *a = span_at (starts, ((const SortKey *)left)->row);
  const gint64 *b = span_at (starts, ((const SortKey *)right)->row);

  if (!starts->has_span || a[0] == MSP_NULL_I64)
    return 0;
  return (a[1] < b[1]) - (a[1] > b[1]);
}

static gboolean
is_sorted (Starts *starts, gint32 count)
{
  for (gint32 row = 1; row < count; row++)
    {
      SortKey pair[] = { { .row = row - 1 }, { .row = row } };

      if (start_at (starts, row - 1) > start_at (starts, row)
          || (start_at (starts, row - 1) == start_at (starts, row)
              && compare_longer_first (&pair[0], &pair[1], starts) > 0))
        return FALSE;
    }
  return TRUE;
}

/* Returns the union of the keys' bits. */
static guint64
fill_keys (const Starts *starts, SortKey *keys, gint32 count)
{
  gint64 earliest_ns = G_MAXINT64;
  guint64 bits = 0;

  for (gint32 row = 0; row < count; row++)
    earliest_ns = MIN (earliest_ns, start_at (starts, row));
  for (gint32 row = 0; row < count; row++)
    {
      keys[row] = (SortKey){ (guint64)start_at (starts, row) - (guint64)earliest_ns, row };
      bits |= keys[row].start;
    }
  return bits;
}

/* A radix sort: with comparisons, ordering a trace's events takes a tenth of reading them. */
static void
sort_by_digit (const SortKey *from, SortKey *to, gint32 count, guint shift)
{
  gint32 positions[N_BUCKETS + 1] = { 0 };

  for (gint32 i = 0; i < count; i++)
    positions[(from[i].start >> shift) % N_BUCKETS + 1]++;
  for (gsize bucket = 1; bucket < N_BUCKETS; bucket++)
    positions[bucket] += positions[bucket - 1];
  for (gint32 i = 0; i < count; i++)
    to[positions[(from[i].start >> shift) % N_BUCKETS]++] = from[i];
}

static void
break_ties (Starts *starts, SortKey *keys, gint32 count)
{
  for (gint32 first = 0, end = 0; first < count; first = end)
    {
      while (end < count && keys[end].start == keys[first].start)
        end++;
      if (end - first > 1)
        g_qsort_with_data (keys + first, end - first, sizeof *keys, compare_longer_first, starts);
    }
}

static gint32 *
find_sorted_places (Starts *starts, gint32 count)
{
  g_autofree SortKey *both_halves = g_new0 (SortKey, (gsize)count * 2);
  SortKey *keys = both_halves;
  guint64 bits = fill_keys (starts, keys, count);
  gint32 *new_rows = g_new0 (gint32, count);

  for (guint shift = 0; shift < 64 && bits >> shift != 0; shift += DIGIT_BITS)
    {
      SortKey *other_half = keys == both_halves ? both_halves + count : both_halves;

      sort_by_digit (keys, other_half, count, shift);
      keys = other_half;
    }
  break_ties (starts, keys, count);

  for (gint32 i = 0; i < count; i++)
    new_rows[keys[i].row] = i;
  return new_rows;
}

void
msp_draft_sort (MspDraft *self, MspTableId table)
{
  Starts starts = starts_of (self, table);

  if (is_sorted (&starts, self->tables[table].count))
    return;

  g_autofree gint32 *new_rows = find_sorted_places (&starts, self->tables[table].count);
  msp_draft_reorder (self, table, new_rows);
}

gint32
msp_draft_seek (const MspDraft *self, MspTableId table, gint64 time_ns)
{
  Starts starts = { self->tables[table].data, msp_table_schema (table)->row_size, FALSE };
  gint32 low = 0;
  gint32 high = self->tables[table].count;

  while (low < high)
    {
      gint32 middle = low + (high - low) / 2;

      if (start_at (&starts, middle) < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
