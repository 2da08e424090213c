#include "core/sql/value-index.h"

struct MspValueIndex {
  guint32 n_buckets;
  guint32 *bucket_starts; /* into @rows; one more than there are buckets */
  guint32 *rows;
};

guint32
msp_value_hash (MspCell value)
{
  guint64 bits =
      value.type == MSP_TYPE_TEXT ? g_str_hash (value.as.text) : (guint64)value.as.integer;

  return (guint32)(bits * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
}

static guint32
bucket_of (const MspValueIndex *self, guint32 hash)
{
  return (guint32)((guint64)hash * self->n_buckets >> 32);
}

MspValueIndex *
msp_value_index_new (const MspSqlValues *values, guint n_rows)
{
  MspValueIndex *self = g_new0 (MspValueIndex, 1);
  g_autofree guint32 *buckets = g_new (guint32, n_rows);

  self->n_buckets = n_rows + 1;
  self->bucket_starts = g_new0 (guint32, self->n_buckets + 1);
  self->rows = g_new (guint32, n_rows + 1);

  /* A counting sort. Nulls equal nothing, and go after the last bucket. */
  for (guint row = 0; row < n_rows; row++)
    {
      MspCell cell = msp_sql_values_cell (values, row);

      buckets[row] =
          cell.type == MSP_TYPE_NULL ? self->n_buckets : bucket_of (self, msp_value_hash (cell));
      self->bucket_starts[buckets[row]]++;
    }
  for (guint bucket = 1; bucket <= self->n_buckets; bucket++)
    self->bucket_starts[bucket] += self->bucket_starts[bucket - 1];
  for (guint row = n_rows; row-- > 0;)
    self->rows[--self->bucket_starts[buckets[row]]] = row;
  return self;
}

void
msp_value_index_free (MspValueIndex *self)
{
  g_free (self->bucket_starts);
  g_free (self->rows);
  g_free (self);
}

const guint32 *
msp_value_index_find (const MspValueIndex *self, guint32 hash, guint *n_rows)
{
  const guint32 *start = &self->bucket_starts[bucket_of (self, hash)];

  *n_rows = start[1] - start[0];
  return self->rows + start[0];
}
