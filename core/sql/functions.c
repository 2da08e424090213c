#include "core/sql/functions.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
} Span;

/* In SQLite's memory, so that its heap limit holds a runaway aggregate too. */
typedef struct {
  void *items;
  gsize count;
  gsize capacity;
} Collection;

static void
collection_clear (Collection *self)
{
  sqlite3_free (self->items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collection, collection_clear)

static gboolean
make_room (Collection *self, gsize item_size)
{
  if (self->count < self->capacity)
    return TRUE;

  gsize capacity = 2 * self->capacity + 16;
  void *items = sqlite3_realloc64 (self->items, capacity * item_size);

  if (items != NULL)
    *self = (Collection){ items, self->count, capacity };
  return items != NULL;
}

static void
collect (sqlite3_context *context, gconstpointer item, gsize item_size)
{
  Collection *self = sqlite3_aggregate_context (context, sizeof (Collection));

  if (self == NULL || !make_room (self, item_size))
    sqlite3_result_error_nomem (context);
  else
    memcpy ((char *)self->items + item_size * self->count++, item, item_size);
}

static Collection
take_sorted (sqlite3_context *context, gsize item_size, GCompareFunc compare)
{
  const Collection *self = sqlite3_aggregate_context (context, 0);

  if (self == NULL || self->items == NULL)
    return (Collection){ 0 };
  qsort (self->items, self->count, item_size, compare);
  return *self;
}

static void
median_step (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  int type = sqlite3_value_numeric_type (values[0]);
  double value = sqlite3_value_double (values[0]);

  (void)n_values;
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
    collect (context, &value, sizeof value);
  else if (type != SQLITE_NULL)
    sqlite3_result_error (context, "median () takes numbers", -1);
}

static int
compare_doubles (gconstpointer left, gconstpointer right)
{
  double a = *(const double *)left;
  double b = *(const double *)right;

  return (a > b) - (a < b);
}

static void
median_final (sqlite3_context *context)
{
  g_auto (Collection) sorted = take_sorted (context, sizeof (double), compare_doubles);
  const double *values = sorted.items;

  if (sorted.count > 0)
    sqlite3_result_double (context,
                           values[(sorted.count - 1) / 2] / 2 + values[sorted.count / 2] / 2);
}

static void
union_step (sqlite3_context *context, int n_values, sqlite3_value **values)
{
  Span span = { sqlite3_value_int64 (values[0]), 0 };

  (void)n_values;
  if (sqlite3_value_type (values[0]) == SQLITE_NULL
      || sqlite3_value_type (values[1]) == SQLITE_NULL)
    return;
  if (__builtin_add_overflow (span.start_ns, MAX (sqlite3_value_int64 (values[1]), 0),
                              &span.end_ns))
    sqlite3_result_error (context, "integer overflow", -1);
  else
    collect (context, &span, sizeof span);
}

static int
compare_spans (gconstpointer left, gconstpointer right)
{
  const Span *a = left;
  const Span *b = right;

  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void
union_final (sqlite3_context *context)
{
  g_auto (Collection) spans = take_sorted (context, sizeof (Span), compare_spans);
  gint64 reached_ns = G_MININT64;
  guint64 length_ns = 0;

  if (spans.count == 0)
    return;
  for (gsize i = 0; i < spans.count; i++)
    {
      Span span = ((const Span *)spans.items)[i];

      if (span.end_ns > reached_ns)
        length_ns += (guint64)span.end_ns - (guint64)MAX (span.start_ns, reached_ns);
      reached_ns = MAX (reached_ns, span.end_ns);
    }
  if (length_ns > G_MAXINT64)
    sqlite3_result_error (context, "integer overflow", -1);
  else
    sqlite3_result_int64 (context, (gint64)length_ns);
}

int
msp_sql_add_functions (sqlite3 *db)
{
  const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  int status =
      sqlite3_create_function (db, "median", 1, flags, NULL, NULL, median_step, median_final);

  if (status != SQLITE_OK)
    return status;
  return sqlite3_create_function (db, "union_ns", 2, flags, NULL, NULL, union_step, union_final);
}
