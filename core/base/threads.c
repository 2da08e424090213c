#include "core/base/threads.h"

void
msp_run_on_threads (GThreadFunc func, gpointer data, guint count)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  for (guint i = 1; i < count; i++)
    {
      GThread *thread = g_thread_try_new ("read", func, data, NULL);

      if (thread != NULL)
        g_ptr_array_add (threads, thread);
    }
  func (data);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
}
