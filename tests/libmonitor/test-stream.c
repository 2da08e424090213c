/* Streaming, to listeners of the test's own that behave well and badly. */
#include "tests/libmonitor/helpers.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENT_MS 60000
#define MARKS_PER_THREAD 3000

static char *
new_socket_path (void)
{
  return g_build_filename (msp_test_scratch_dir (), "s", NULL);
}

static int
listen_at (const char *path)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int fd = socket (AF_UNIX, SOCK_STREAM, 0);

  g_assert (fd >= 0);
  g_strlcpy (address.sun_path, path, sizeof address.sun_path);
  g_assert_no_errno (bind (fd, (struct sockaddr *)&address, sizeof address));
  g_assert_no_errno (listen (fd, 4));
  return fd;
}

/* Reads until @words have come or, if they are NULL, until the end. */
static void
receive (int fd, GString *text, const char *words)
{
  char chunk[4096];
  ssize_t length = 0;

  while ((words == NULL || strstr (text->str, words) == NULL)
         && (length = read (fd, chunk, sizeof chunk)) > 0)
    g_string_append_len (text, chunk, length);
  g_assert_cmpint (length, >=, 0);
  g_assert_true (words == NULL || strstr (text->str, words) != NULL);
}

static gpointer
serve_one (gpointer listener)
{
  GString *text = g_string_new (NULL);
  int fd = accept (GPOINTER_TO_INT (listener), NULL, NULL);

  receive (fd, text, NULL);
  close (fd);
  close (GPOINTER_TO_INT (listener));
  return g_string_free (text, FALSE);
}

/* What a listener was told must be what the library counted. */
static void
assert_agrees_with_counts (const char *text, guint64 total)
{
  g_autoptr (GHashTable) lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const char *text_end = text + strlen (text);
  guint64 dropped_count = 0;

  for (const char *end; (end = memchr (text, '\n', (gsize)(text_end - text))) != NULL;
       text = end + 1)
    {
      g_autofree char *line = g_strndup (text, (gsize)(end - text));

      if (g_str_has_prefix (line, "{\"kind\":\"dropped\",\"count\":"))
        dropped_count += g_ascii_strtoull (strrchr (line, ':') + 1, NULL, 10);
      else if (g_pattern_match_simple ("{\"kind\":\"Marker\",*,\"sourceKind\":\"Host\"}", line))
        g_assert_true (g_hash_table_add (lines, g_steal_pointer (&line)));
    }
  g_assert_cmpuint (g_hash_table_size (lines), ==, counts_now ().sent);
  g_assert_cmpuint (dropped_count, ==, counts_now ().dropped);
  g_assert_cmpuint (counts_now ().sent + dropped_count, ==, total);
}

static gpointer
mark_many (gpointer unused)
{
  static const char letters[] = "names of many lengths make the ring wrap at any place";

  for (guint i = 0; i < MARKS_PER_THREAD; i++)
    mspmon_mark (letters + i % sizeof letters, NULL);
  return unused;
}

static void
test_lines_are_msmonitors (void)
{
  g_autofree char *path = new_socket_path ();
  g_autoptr (GString) text = g_string_new (NULL);
  FakeMspti *fake = load_fake (FAKE_MSPTI);
  int listener = listen_at (path);

  g_setenv ("RANK_ID", "5", TRUE);
  assert_ok (mspmon_start ("Kernel", OPTIONS (.socket_path = path, .flush_interval_ms = 1)));
  g_unsetenv ("RANK_ID");
  int fd = accept (listener, NULL, NULL);
  receive (fd, text, "\n");
  /* It arrives without a stop, so MSPTI is being flushed. */
  fake->emit (&(FakeKernel){ FAKE_KERNEL, 900, 950, 0, 2, 7, "AIV", "A\"\\\n\x1b步" });
  receive (fd, text, "AIV\"}\n");
  assert_fails (mspmon_save (path), MSPMON_ERROR_STATE, "socket");
  assert_ok (mspmon_stop ());
  receive (fd, text, NULL);
  g_assert_cmpstr (
      text->str, ==,
      "{\"kind\":\"rank_device_map\",\"rank\":5,\"device\":[]}\n"
      "{\"kind\":\"Kernel\",\"startNs\":900,\"endNs\":950,\"correlationId\":7,\"deviceId\":0,"
      "\"streamId\":2,\"name\":\"A\\\"\\\\\\u000a\\u001b步\",\"type\":\"AIV\"}\n");
  close (fd);
  close (listener);
}

static gpointer
stop (gpointer unused)
{
  assert_ok (mspmon_stop ());
  return unused;
}

/* More than the socket holds is offered each round, so the ring is never empty and has to wrap. */
static void
test_ring_wraps_behind_a_slow_listener (void)
{
  g_autofree char *path = new_socket_path ();
  g_autoptr (GString) text = g_string_new (NULL);
  int listener = listen_at (path);
  guint64 total = 0;

  assert_ok (mspmon_start (
      "Marker", OPTIONS (.socket_path = path, .buffer_bytes = 300000, .stop_wait_ms = PATIENT_MS)));
  int fd = accept (listener, NULL, NULL);
  for (; text->len < 1500000; total += MARKS_PER_THREAD)
    {
      char chunk[65536];

      mark_many (NULL);
      ssize_t length = read (fd, chunk, sizeof chunk);
      g_assert_cmpint (length, >, 0);
      g_string_append_len (text, chunk, length);
    }
  GThread *stopper = g_thread_new ("stop", stop, NULL);
  receive (fd, text, NULL);
  g_thread_join (stopper);
  assert_agrees_with_counts (text->str, total);
  close (fd);
  close (listener);
}

static void
test_late_listener_gets_the_backlog (void)
{
  g_autofree char *path = new_socket_path ();

  assert_ok (mspmon_start (
      "Marker", OPTIONS (.socket_path = path, .buffer_bytes = 16384, .stop_wait_ms = PATIENT_MS)));
  mark_many (NULL);
  GThread *server = g_thread_new ("listener", serve_one, GINT_TO_POINTER (listen_at (path)));
  assert_ok (mspmon_stop ());

  g_autofree char *text = g_thread_join (server);
  g_assert_true (g_str_has_prefix (text, "{\"kind\":\"rank_device_map\",\"rank\":-1,"));
  g_assert_cmpuint (counts_now ().sent, >, 100);
  g_assert_cmpuint (counts_now ().dropped, >, 0);
  assert_agrees_with_counts (text, MARKS_PER_THREAD);
}

static void
test_absent_and_stuck_listeners (void)
{
  g_autofree char *path = new_socket_path ();

  /* Were it to wait for nobody, this would outlast the test's time limit. */
  assert_ok (mspmon_start ("Marker", OPTIONS (.socket_path = path, .stop_wait_ms = G_MAXUINT32)));
  mark_many (NULL);
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (counts_now ().dropped, ==, MARKS_PER_THREAD);

  int listener = listen_at (path);
  assert_ok (mspmon_start ("Marker", OPTIONS (.socket_path = path, .stop_wait_ms = 30)));
  run_on_four_threads (mark_many);
  assert_ok (mspmon_stop ());
  g_assert_cmpuint (counts_now ().dropped, >, 0);
  g_assert_cmpuint (counts_now ().sent + counts_now ().dropped, ==, (guint64)4 * MARKS_PER_THREAD);
  close (listener);
}

static void
test_vanished_listener_is_replaced (void)
{
  g_autofree char *path = new_socket_path ();
  g_autoptr (GString) first = g_string_new (NULL);
  int listener = listen_at (path);

  signal (SIGPIPE, SIG_DFL);
  assert_ok (mspmon_start (
      "Marker", OPTIONS (.socket_path = path, .has_rank = 1, .stop_wait_ms = PATIENT_MS)));
  int fd = accept (listener, NULL, NULL);
  mspmon_mark ("before", NULL);
  receive (fd, first, "before");
  close (fd);
  mspmon_mark ("after", NULL);
  GThread *server = g_thread_new ("listener", serve_one, GINT_TO_POINTER (listener));
  assert_ok (mspmon_stop ());

  g_autofree char *second = g_thread_join (server);
  g_assert_true (
      g_pattern_match_simple ("{\"kind\":\"rank_device_map\",\"rank\":0,*\"after\"*", second));
  g_assert_null (strstr (second, "before"));
  g_assert_cmpuint (counts_now ().sent, ==, 2);
}

static void
test_worker_does_not_hold_the_socket (void)
{
  g_autofree char *path = new_socket_path ();
  g_autoptr (GString) text = g_string_new (NULL);
  int listener = listen_at (path);
  int status = 0;

  assert_ok (mspmon_start ("Marker", OPTIONS (.socket_path = path)));
  int fd = accept (listener, NULL, NULL);
  pid_t worker = fork ();
  if (worker == 0)
    {
      mspmon_mark ("worker", NULL);
      _exit ((int)sleep (60));
    }
  mspmon_mark ("job", NULL);
  assert_ok (mspmon_stop ());
  receive (fd, text, NULL);
  kill (worker, SIGKILL);
  waitpid (worker, &status, 0);
  g_assert_true (WIFSIGNALED (status) && WTERMSIG (status) == SIGKILL);
  assert_agrees_with_counts (text->str, 1);
  close (fd);
  close (listener);
}

void
add_stream_tests (void)
{
  g_test_add_func ("/stream/lines-are-msmonitors", test_lines_are_msmonitors);
  g_test_add_func ("/stream/ring-wraps-behind-a-slow-listener",
                   test_ring_wraps_behind_a_slow_listener);
  g_test_add_func ("/stream/late-listener-gets-the-backlog", test_late_listener_gets_the_backlog);
  g_test_add_func ("/stream/absent-and-stuck-listeners", test_absent_and_stuck_listeners);
  g_test_add_func ("/stream/vanished-listener-is-replaced", test_vanished_listener_is_replaced);
  g_test_add_func ("/stream/worker-does-not-hold-the-socket", test_worker_does_not_hold_the_socket);
}
