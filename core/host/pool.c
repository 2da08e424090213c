#include "core/host/pool.h"

#include "core/host/backtrace.h"
#include "core/host/channel.h"
#include "core/host/in-process.h"
#include "core/host/memory-use.h"

#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
  /* Memory is watched, since under an rlimit malloc () would return NULL and the plugin would die
   * of something else. Between two looks it can touch some tens of megabytes. */
  CHECK_INTERVAL_MS = 10,
  /* A longer gap means that the host was suspended or busy, which is not the plugin's time. */
  MAX_CHARGED_GAP_MS = 500,
  FDS_KEPT_FREE = 32,
};

struct MspWorker {
  pid_t pid;            /* -1 once it has been waited for */
  MspInProcess *thread; /* in place of a process */
  char *plugin_path;
  gpointer user_data;
  MspChannel channel;
  MspBudget budget;
  gint64 used_us;
  gboolean has_started;
  guint64 baseline_bytes; /* address space that is not the plugin's, such as a sanitizer's */
  guint64 resident_bytes;
  gboolean is_readable;
  gboolean has_ended;
  MspFault fault;
  char *fault_text;
  GPtrArray *stack_frames;
  char *backtrace;
};

struct MspPool {
  GPtrArray *workers;
  GArray *dying; /* pid_t; waiting for each would cost milliseconds */
  gint64 checked_at_us;
  GVariant *last_body;
};

void
msp_reason_set_fault (MspReason *reason, MspFault fault, const char *call)
{
  g_autofree char *backtrace =
      fault.backtrace != NULL ? g_strdup_printf (" Backtrace: %s", fault.backtrace) : g_strdup ("");

  msp_reason_set (reason, fault.id,
                  MSP_FIELDS ({ "call", msp_text (call) }, { "detail", fault.detail },
                              { "backtrace", msp_text (backtrace) }));
}

static void
worker_free (gpointer data)
{
  MspWorker *self = data;

  msp_channel_clear (&self->channel);
  g_clear_pointer (&self->thread, msp_in_process_end);
  g_ptr_array_unref (self->stack_frames);
  g_free (self->backtrace);
  g_free (self->plugin_path);
  g_free (self->fault_text);
  g_free (self);
}

MspPool *
msp_pool_new (void)
{
  MspPool *self = g_new0 (MspPool, 1);

  self->workers = g_ptr_array_new_with_free_func (worker_free);
  self->dying = g_array_new (FALSE, FALSE, sizeof (pid_t));
  self->checked_at_us = g_get_monotonic_time ();
  return self;
}

void
msp_pool_free (MspPool *self)
{
  while (self->workers->len > 0)
    msp_pool_stop (self, self->workers->pdata[0]);
  for (guint i = 0; i < self->dying->len; i++)
    msp_process_wait (g_array_index (self->dying, pid_t, i));
  g_array_unref (self->dying);
  g_ptr_array_unref (self->workers);
  g_clear_pointer (&self->last_body, g_variant_unref);
  g_free (self);
}

guint
msp_pool_capacity (guint jobs)
{
  struct rlimit fds;

  if (jobs == 0)
    jobs = g_get_num_processors ();
  if (getrlimit (RLIMIT_NOFILE, &fds) == 0 && fds.rlim_cur < (rlim_t)jobs + FDS_KEPT_FREE)
    return fds.rlim_cur > FDS_KEPT_FREE ? (guint)(fds.rlim_cur - FDS_KEPT_FREE) : 1;
  return jobs;
}

guint
msp_pool_size (const MspPool *self)
{
  return self->workers->len;
}

guint64
msp_pool_resident_bytes (const MspPool *self)
{
  guint64 bytes = 0;

  for (guint i = 0; i < self->workers->len; i++)
    bytes += ((const MspWorker *)self->workers->pdata[i])->resident_bytes;
  return bytes;
}

/* Takes over @text. */
static void
fail_with_text (MspWorker *self, const char *id, char *text)
{
  self->fault_text = text;
  self->fault = (MspFault){ id, msp_text (text) };
}

static void
fail_for_memory (MspWorker *self)
{
  self->fault = (MspFault){ "host.memory-limit", msp_int ((gint64)self->budget.memory_bytes) };
}

static void
add_backtrace (MspWorker *self)
{
  self->backtrace = msp_backtrace_describe (self->stack_frames, self->plugin_path);
  self->fault.backtrace = self->backtrace;
}

static void
fail_for_ending (MspWorker *self)
{
  if (self->thread != NULL)
    {
      self->fault = MSP_FAULT_GARBLED;
      return;
    }

  msp_process_kill (self->pid);

  int status = msp_process_wait (self->pid);

  self->pid = -1;
  if (WIFEXITED (status))
    {
      self->fault = (MspFault){ self->has_started ? "host.exited" : "host.worker-exited",
                                msp_int (WEXITSTATUS (status)) };
      return;
    }

  const char *name = sigabbrev_np (WTERMSIG (status));

  fail_with_text (self, WTERMSIG (status) == SIGKILL ? "host.killed" : "host.crashed",
                  name != NULL
                      ? g_strdup_printf ("SIG%s (%s)", name, sigdescr_np (WTERMSIG (status)))
                      : g_strdup_printf ("%d", WTERMSIG (status)));
  add_backtrace (self);
}

MspWorker *
msp_pool_start (MspPool *self, const MspProcessSpec *spec, gpointer user_data)
{
  MspWorker *worker = g_new0 (MspWorker, 1);
  g_autoptr (GError) error = NULL;

  worker->user_data = user_data;
  worker->channel.fd = -1;
  worker->plugin_path = g_strdup (spec->plugin_path);
  worker->stack_frames = g_ptr_array_new_with_free_func (g_free);
  if (spec->is_in_process)
    worker->thread = msp_in_process_start (spec, &worker->channel.fd, &error);
  else
    worker->pid = msp_process_spawn (spec, &worker->channel.fd, &error);
  if (error != NULL)
    fail_with_text (worker, "host.no-worker", g_strdup (error->message));
  g_ptr_array_add (self->workers, worker);
  return worker;
}

static void
bury_the_dead (MspPool *self)
{
  for (guint i = self->dying->len; i-- > 0;)
    if (msp_process_has_ended (g_array_index (self->dying, pid_t, i)))
      {
        msp_process_wait (g_array_index (self->dying, pid_t, i));
        g_array_remove_index_fast (self->dying, i);
      }
}

void
msp_pool_stop (MspPool *self, MspWorker *worker)
{
  bury_the_dead (self);
  if (worker->pid > 0)
    {
      msp_process_kill (worker->pid);
      g_array_append_val (self->dying, worker->pid);
    }
  g_ptr_array_remove (self->workers, worker);
}

void
msp_worker_set_budget (MspWorker *self, MspBudget budget)
{
  self->budget = budget;
  self->used_us = 0;
  self->channel.allowance_bytes = budget.memory_bytes;
}

void
msp_worker_send (MspWorker *self, MspMessageKind kind, GVariant *body)
{
  msp_channel_send (&self->channel, kind, body);
}

static void
check_worker (MspWorker *self, gint64 elapsed_us)
{
  MspMemoryUse use = msp_memory_use (self->pid);
  guint64 limit_bytes = self->budget.memory_bytes;

  self->used_us += elapsed_us;
  self->resident_bytes = use.resident_bytes;
  /* A child of the plugin may hold the socket open after the worker's end. */
  if (msp_process_has_ended (self->pid))
    self->has_ended = self->is_readable = TRUE;
  else if (use.resident_bytes > limit_bytes
           || (self->has_started && use.allocated_bytes > self->baseline_bytes + limit_bytes))
    fail_for_memory (self);
  else if ((double)self->used_us > self->budget.time_s * G_USEC_PER_SEC)
    self->fault = (MspFault){ "host.time-limit", msp_real (self->budget.time_s) };
}

static void
check_workers_if_due (MspPool *self)
{
  gint64 elapsed_us = g_get_monotonic_time () - self->checked_at_us;

  if (elapsed_us < CHECK_INTERVAL_MS * G_TIME_SPAN_MILLISECOND)
    return;
  self->checked_at_us += elapsed_us;
  for (guint i = 0; i < self->workers->len; i++)
    {
      MspWorker *worker = self->workers->pdata[i];

      if (worker->fault.id == NULL && worker->thread == NULL)
        check_worker (worker, MIN (elapsed_us, MAX_CHARGED_GAP_MS * G_TIME_SPAN_MILLISECOND));
    }
}

/* Returns FALSE for a message that is the caller's business. */
static gboolean
absorb_message (MspWorker *self, MspMessageKind kind, GVariant *body)
{
  if (kind == MSP_MESSAGE_STARTED && !self->has_started)
    {
      self->has_started = TRUE;
      self->baseline_bytes = g_variant_get_uint64 (body);
    }
  else if (kind == MSP_MESSAGE_DECLINED)
    fail_with_text (self, MSP_REASON_DECLINED, g_variant_dup_string (body, NULL));
  else if (kind == MSP_MESSAGE_MISUSED)
    fail_with_text (self, MSP_FAULT_MISUSE (NULL).id, g_variant_dup_string (body, NULL));
  else if (kind == MSP_MESSAGE_OUT_OF_MEMORY)
    fail_for_memory (self);
  else if (kind == MSP_MESSAGE_WROTE_TO_MODEL)
    {
      self->fault = (MspFault){ "host.wrote-to-model" };
      add_backtrace (self);
    }
  else if (kind == MSP_MESSAGE_STACK_FRAME && self->stack_frames->len < MSP_MAX_STACK_FRAMES)
    g_ptr_array_add (self->stack_frames, g_variant_dup_string (body, NULL));
  else if ((kind == MSP_MESSAGE_FETCH || kind == MSP_MESSAGE_OPEN)
           && !g_queue_is_empty (&self->channel.outgoing))
    self->fault = MSP_FAULT_GARBLED; /* it has not read the last answer */
  else
    return FALSE;
  return TRUE;
}

static void
receive (MspWorker *self, MspEvent *event)
{
  MspChannelState state = msp_channel_receive (&self->channel, &event->kind, &event->body);

  self->is_readable = FALSE;
  if (state == MSP_CHANNEL_MESSAGE && absorb_message (self, event->kind, event->body))
    g_clear_pointer (&event->body, g_variant_unref);
  else if (state == MSP_CHANNEL_CLOSED || (state == MSP_CHANNEL_WAITING && self->has_ended))
    fail_for_ending (self);
  else if (state == MSP_CHANNEL_GARBLED)
    self->fault = MSP_FAULT_GARBLED;
  else if (state == MSP_CHANNEL_OVER_ALLOWANCE)
    fail_for_memory (self);
}

static void
poll_workers (MspPool *self)
{
  guint count = self->workers->len;
  g_autofree struct pollfd *fds = g_new0 (struct pollfd, count);

  for (guint i = 0; i < count; i++)
    {
      MspChannel *channel = &((MspWorker *)self->workers->pdata[i])->channel;

      fds[i].fd = channel->fd;
      fds[i].events = g_queue_is_empty (&channel->outgoing) ? POLLIN : POLLIN | POLLOUT;
    }
  if (poll (fds, count, CHECK_INTERVAL_MS) <= 0)
    return;
  for (guint i = 0; i < count; i++)
    {
      MspWorker *worker = self->workers->pdata[i];

      if (fds[i].revents & POLLOUT)
        msp_channel_flush (&worker->channel);
      worker->is_readable = (fds[i].revents & ~POLLOUT) != 0;
    }
}

/* After each poll a worker gets one message through, so none can starve the others. */
MspEvent
msp_pool_await (MspPool *self)
{
  g_assert (self->workers->len > 0);
  g_clear_pointer (&self->last_body, g_variant_unref);
  for (;; poll_workers (self))
    {
      check_workers_if_due (self);
      for (guint i = 0; i < self->workers->len; i++)
        {
          MspWorker *worker = self->workers->pdata[i];
          MspEvent event = { worker, worker->user_data };

          if (worker->fault.id == NULL && worker->is_readable)
            receive (worker, &event);
          event.fault = worker->fault;
          self->last_body = event.body;
          if (event.body != NULL || event.fault.id != NULL)
            return event;
        }
    }
}
