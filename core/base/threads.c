#include "core/base/threads.h"

static gint spare_cores;

void
msp_cores_lend (guint count)
{
  g_atomic_int_add (&spare_cores, (gint)count);
}

void
msp_cores_reclaim (guint count)
{
  g_atomic_int_add (&spare_cores, -(gint)count);
}

int
msp_cores_count_spare (void)
{
  return g_atomic_int_get (&spare_cores);
}

static gboolean
borrow_core (void)
{
  for (int spare = msp_cores_count_spare (); spare > 0; spare = msp_cores_count_spare ())
    if (g_atomic_int_compare_and_exchange (&spare_cores, spare, spare - 1))
      return TRUE;
  return FALSE;
}

/* The body of a thread whose core is spare once it ends. */
typedef struct {
  GThreadFunc func;
  gpointer data;
} Shift;

static gpointer
work_then_lend (gpointer shift)
{
  const Shift *self = shift;

  self->func (self->data);
  msp_cores_lend (1);
  return NULL;
}

void
msp_run_on_threads (GThreadFunc func, gpointer data, guint count)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  Shift shift = { func, data };

  for (guint i = 1; i < count; i++)
    {
      GThread *thread = g_thread_try_new ("read", work_then_lend, &shift, NULL);

      if (thread != NULL)
        g_ptr_array_add (threads, thread);
    }
  work_then_lend (&shift);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
  msp_cores_reclaim (threads->len + 1);
}

static gpointer
help (gpointer helpers)
{
  const MspHelpers *self = helpers;

  self->func (self->data);
  msp_cores_lend (1);
  return NULL;
}

void
msp_helpers_recruit (MspHelpers *self, gsize max_count)
{
  while (self->count < MIN (max_count, MSP_MAX_HELPERS) && borrow_core ())
    {
      GThread *thread = g_thread_try_new ("help", help, self, NULL);

      if (thread == NULL)
        {
          msp_cores_lend (1);
          return;
        }
      self->threads[self->count++] = thread;
    }
}

void
msp_helpers_join (MspHelpers *self)
{
  if (self->count == 0)
    return;

  msp_cores_lend (1);
  while (self->count > 0)
    g_thread_join (self->threads[--self->count]);
  msp_cores_reclaim (1);
}

typedef struct {
  gsize count;
  gsize grain;
  MspRangeFunc func;
  gpointer data;
  gsize next;
} Range;

/* Recruits between runs, since a core may fall idle at any time. @helpers is NULL for a helper. */
static void
work_on_range (Range *self, MspHelpers *helpers)
{
  for (;;)
    {
      gsize first = __atomic_fetch_add (&self->next, self->grain, __ATOMIC_RELAXED);

      if (first >= self->count)
        return;
      if (helpers != NULL)
        msp_helpers_recruit (helpers, (self->count - first - 1) / self->grain);
      self->func (first, MIN (first + self->grain, self->count), self->data);
    }
}

static void
help_with_range (gpointer range)
{
  work_on_range (range, NULL);
}

void
msp_share_range (gsize count, gsize grain, MspRangeFunc func, gpointer data)
{
  Range range = { count, grain, func, data };
  MspHelpers helpers = { help_with_range, &range };

  work_on_range (&range, &helpers);
  msp_helpers_join (&helpers);
}
