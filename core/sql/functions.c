#include "core/sql/functions.h"

#include <glib.h>

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
} Span;

static void
collect (sqlite3_context *context, gconstpointer item, guint item_size)
{
  GArray **items = sqlite3_aggregate_context (context, sizeof (GArray *));

  if (items == NULL)
    {
      sqlite3_result_error_nomem (context);
      return;
    }
  if (*items == NULL)
    *items = g_array_new (FALSE, FALSE, item_size);
  g_array_append_vals (*items, item, 1);
}

/* NULL if nothing was collected. */
static GArray *
take_sorted (sqlite3_context *context, GCompareFunc compare)
{
  GArray **items = sqlite3_aggregate_context (context, 0);

  if (items == NULL || *items == NULL)
    return NULL;
  g_array_sort (*items, compare);
  return g_steal_pointer (items);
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
  g_autoptr (GArray) values = take_sorted (context, compare_doubles);

  if (values != NULL)
    sqlite3_result_double (context, g_array_index (values, double, (values->len - 1) / 2) / 2
                                        + g_array_index (values, double, values->len / 2) / 2);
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
  g_autoptr (GArray) spans = take_sorted (context, compare_spans);
  gint64 reached_ns = G_MININT64;
  guint64 length_ns = 0;

  if (spans == NULL)
    return;
  for (guint i = 0; i < spans->len; i++)
    {
      Span span = g_array_index (spans, Span, i);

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
