#include "pools.h"

#include <string.h>

static void
spell (Pools *self, const void *bytes, size_t size_bytes)
{
  MspBuffer *spelling = &self->spelling;

  spelling->text = msp_reserve (self->run, spelling->text, spelling->length + size_bytes,
                                &spelling->capacity, 1);
  memcpy (spelling->text + spelling->length, bytes, size_bytes);
  spelling->length += size_bytes;
}

static Pool *
find_pool (Pools *self, const PoolKey *key)
{
  self->spelling.length = 0;
  spell (self, &key->number, sizeof key->number);
  for (size_t i = 0; i < MAX_POOL_TEXTS && key->texts[i] != NULL; i++)
    spell (self, key->texts[i], strlen (key->texts[i]) + 1);

  size_t number =
      msp_index_add (self->run, &self->index, self->spelling.text, self->spelling.length);

  if (number == self->list.count)
    MSP_PUSH (self->run, &self->list, (Pool){ *key });
  return &self->list.items[number];
}

/* Keeps in @holders the ranks that reach the record. */
static void
contest (MspRun *run, double *record_ns, RankSet *holders, bool is_better, double value_ns,
         int32_t rank)
{
  if (is_better || holders->count == 0)
    {
      *record_ns = value_ns;
      holders->count = 0;
    }
  if (value_ns == *record_ns)
    rank_set_add (run, holders, rank);
}

void
pools_add (Pools *self, PoolKey key, int32_t rank, const double *durations_ns, size_t count)
{
  if (count == 0)
    return;

  Pool *pool = find_pool (self, &key);
  Spread *spread = &pool->spread;
  Durations *all = &pool->durations;
  double min_ns = durations_ns[0];
  double max_ns = durations_ns[0];

  for (size_t i = 0; i < count; i++)
    {
      min_ns = MSP_MIN (min_ns, durations_ns[i]);
      max_ns = MSP_MAX (max_ns, durations_ns[i]);
    }
  all->items =
      msp_reserve (self->run, all->items, all->count + count, &all->capacity, sizeof (double));
  memcpy (all->items + all->count, durations_ns, count * sizeof (double));
  all->count += count;
  contest (self->run, &spread->min_ns, &pool->min_ranks, min_ns < spread->min_ns, min_ns, rank);
  contest (self->run, &spread->max_ns, &pool->max_ranks, max_ns > spread->max_ns, max_ns, rank);
}

/* Ties go by name, since pools may have been begun in the order of a file's events. */
static int
compare_sums (const void *left, const void *right)
{
  const Pool *a = left;
  const Pool *b = right;
  int by_sum = MSP_COMPARE (b->spread.sum_ns, a->spread.sum_ns);

  if (by_sum != 0)
    return by_sum;
  return strcmp (a->key.texts[0] != NULL ? a->key.texts[0] : "",
                 b->key.texts[0] != NULL ? b->key.texts[0] : "");
}

void
pools_finish (Pools *self)
{
  for (size_t i = 0; i < self->list.count; i++)
    {
      Pool *pool = &self->list.items[i];

      pool->spread = spread_of (pool->durations.items, pool->durations.count);
    }
  msp_sort (self->run, self->list.items, self->list.count, sizeof (Pool), compare_sums);
  msp_index_clear (self->run, &self->index);
}

double
pools_sum_ns (const Pools *self)
{
  double sum_ns = 0;

  for (size_t i = 0; i < self->list.count; i++)
    sum_ns += self->list.items[i].spread.sum_ns;
  return sum_ns;
}

void
pools_report_largest (const Pools *self, const char *finding_id, const char *table)
{
  double sum_ns = pools_sum_ns (self);

  if (sum_ns <= 0)
    return;

  const Pool *largest = &self->list.items[0];

  msp_add_finding (self->run, (MspFinding){ .id = finding_id, .table = table },
                   MSP_FIELDS ({ "name", msp_text (largest->key.texts[0]) },
                               { "calls", msp_int (largest->spread.count) },
                               { "total_us", msp_real (largest->spread.sum_ns / 1e3) },
                               { "share", msp_real (largest->spread.sum_ns / sum_ns) }));
}
