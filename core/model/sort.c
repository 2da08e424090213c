#include "core/model/sort.h"

#include "core/base/huge-pages.h"
#include "core/base/threads.h"

#include <string.h>

typedef struct __attribute__ ((packed, aligned (4))) {
  gint64 start_ns;
  gint32 row;
} SortKey;

typedef struct {
  const char *rows;
  gsize row_size;
  gboolean has_span;
} Starts;

enum {
  MAX_DIGIT_BITS = 10,
  MAX_INSERTED_KEYS = 24,
  SHARED_BUCKETS = 16,
};

gboolean
msp_table_has_start (MspTableId table)
{
  return g_str_equal (msp_table_schema (table)->columns[0].name, "start_ns");
}

static gboolean
table_has_span (MspTableId table)
{
  return msp_table_has_start (table)
         && g_str_equal (msp_table_schema (table)->columns[1].name, "dur_ns");
}

static Starts
starts_of (const MspDraft *self, MspTableId table)
{
  g_assert (msp_table_has_start (table));
  return (Starts){ self->tables[table].data, msp_table_schema (table)->row_size,
                   table_has_span (table) };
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

typedef struct {
  Starts *starts;
  gint has_disorder;
} Check;

static void
check_order (gsize first, gsize end, gpointer check)
{
  Check *self = check;
  Starts *starts = self->starts;

  if (g_atomic_int_get (&self->has_disorder))
    return;
  for (gint32 row = MAX ((gint32)first, 1); row < (gint32)end; row++)
    {
      SortKey pair[] = { { .row = row - 1 }, { .row = row } };

      if (start_at (starts, row - 1) > start_at (starts, row)
          || (start_at (starts, row - 1) == start_at (starts, row)
              && compare_longer_first (&pair[0], &pair[1], starts) > 0))
        {
          g_atomic_int_set (&self->has_disorder, TRUE);
          return;
        }
    }
}

static gboolean
is_sorted (Starts *starts, gint32 count)
{
  Check check = { starts };

  msp_share_range ((gsize)count, MSP_SHARED_ROWS, check_order, &check);
  return !check.has_disorder;
}

/* Keys that are being sorted, and as much room beside them. */
typedef struct {
  Starts *starts;
  SortKey *keys;
  SortKey *room;
  const gint32 *bucket_ends;
} Sorting;

static void
fill_keys (gsize first, gsize end, gpointer sorting)
{
  const Sorting *self = sorting;

  for (gint32 row = (gint32)first; row < (gint32)end; row++)
    self->keys[row] = (SortKey){ start_at (self->starts, row), row };
}

static void
sort_by_insertion (Starts *starts, SortKey *keys, gint32 count)
{
  for (gint32 i = 1; i < count; i++)
    {
      SortKey key = keys[i];
      gint32 place = i;

      for (; place > 0 && keys[place - 1].start_ns >= key.start_ns; place--)
        {
          if (keys[place - 1].start_ns == key.start_ns
              && compare_longer_first (&keys[place - 1], &key, starts) <= 0)
            break;
          keys[place] = keys[place - 1];
        }
      keys[place] = key;
    }
}

static void sort_keys (Starts *starts, SortKey *keys, SortKey *room, gint32 count);

/* The buckets lie in the room, and go back to the keys' place in order. */
static void
sort_buckets (gsize first, gsize end, gpointer sorting)
{
  const Sorting *self = sorting;
  gint32 begin = first > 0 ? self->bucket_ends[first - 1] : 0;

  memcpy (self->keys + begin, self->room + begin,
          (gsize)(self->bucket_ends[end - 1] - begin) * sizeof (SortKey));
  for (gsize i = first; i < end; begin = self->bucket_ends[i++])
    if (self->bucket_ends[i] - begin > 1)
      sort_keys (self->starts, self->keys + begin, self->room + begin,
                 self->bucket_ends[i] - begin);
}

/* A radix sort: with comparisons, ordering a trace's events takes a tenth of reading them. The
 * highest digit comes first, since its buckets fit in the cache and threads can share them. */
static void
sort_keys (Starts *starts, SortKey *keys, SortKey *room, gint32 count)
{
  gint64 earliest_ns = G_MAXINT64;
  gint64 latest_ns = G_MININT64;

  if (count <= MAX_INSERTED_KEYS)
    {
      sort_by_insertion (starts, keys, count);
      return;
    }
  for (gint32 i = 0; i < count; i++)
    {
      earliest_ns = MIN (earliest_ns, keys[i].start_ns);
      latest_ns = MAX (latest_ns, keys[i].start_ns);
    }
  if (earliest_ns == latest_ns)
    {
      if (starts->has_span)
        g_qsort_with_data (keys, count, sizeof *keys, compare_longer_first, starts);
      return;
    }

  guint64 origin = (guint64)earliest_ns;
  guint range_bits = 64 - (guint)__builtin_clzll ((guint64)latest_ns - origin);
  guint digit_bits = MIN (MIN (g_bit_storage ((gulong)count) - 1, MAX_DIGIT_BITS), range_bits);
  guint shift = range_bits - digit_bits;
  gsize bucket_count = (gsize)1 << digit_bits;
  gint32 positions[(1 << MAX_DIGIT_BITS) + 1];

  memset (positions, 0, (bucket_count + 1) * sizeof *positions);
  for (gint32 i = 0; i < count; i++)
    positions[(((guint64)keys[i].start_ns - origin) >> shift) + 1]++;
  for (gsize bucket = 1; bucket < bucket_count; bucket++)
    positions[bucket] += positions[bucket - 1];
  for (gint32 i = 0; i < count; i++)
    room[positions[((guint64)keys[i].start_ns - origin) >> shift]++] = keys[i];
  msp_share_range (bucket_count, count > MSP_SHARED_ROWS ? SHARED_BUCKETS : bucket_count,
                   sort_buckets, &(Sorting){ starts, keys, room, positions });
}

static gint32 *
find_sorted_places (Starts *starts, gint32 count)
{
  g_autofree SortKey *keys = msp_huge_new (SortKey, count);
  SortKey *room = msp_huge_new (SortKey, count);
  gint32 *new_rows = (gint32 *)room; /* fresh pages would cost as much as a pass */

  msp_share_range ((gsize)count, MSP_SHARED_ROWS, fill_keys, &(Sorting){ starts, keys });
  sort_keys (starts, keys, room, count);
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

static gint32
seek_between (const Starts *starts, gint32 low, gint32 high, gint64 time_ns)
{
  while (low < high)
    {
      gint32 middle = low + (high - low) / 2;

      if (start_at (starts, middle) < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

gint32
msp_draft_seek (const MspDraft *self, MspTableId table, gint64 time_ns)
{
  Starts starts = { self->tables[table].data, msp_table_schema (table)->row_size, FALSE };

  return seek_between (&starts, 0, self->tables[table].count, time_ns);
}

gint32
msp_draft_seek_near (const MspDraft *self, MspTableId table, gint64 time_ns, gint32 *hint)
{
  Starts starts = { self->tables[table].data, msp_table_schema (table)->row_size, FALSE };
  gint64 count = self->tables[table].count;
  gint64 low = *hint;
  gint64 high = *hint;

  for (gint64 stride = 1; low > 0 && start_at (&starts, (gint32)low - 1) >= time_ns; stride *= 4)
    {
      high = low - 1;
      low = MAX (low - stride, 0);
    }
  for (gint64 stride = 1; high < count && start_at (&starts, (gint32)high) < time_ns; stride *= 4)
    {
      low = high + 1;
      high = MIN (high + stride, count);
    }
  return *hint = seek_between (&starts, (gint32)low, (gint32)high, time_ns);
}
