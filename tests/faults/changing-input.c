/* A file that changes while it is read is never taken for sound. */
#include "tests/faults/changing-input.h"

#include "tests/faults/site.h"
#include "tests/readers/load-support.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define N_QUICK_FORMS 3

typedef struct {
  const char *name;
  MspSampleFormat format;
  const char *packed_name; /* NULL: the folder itself is the input */
  const char *pattern;     /* of the file that changes, below the input */
} Form;

typedef void (*Change) (const char *path, GBytes *content);

static void
put_bytes (const char *path, int flags, GBytes *content, gsize size_bytes)
{
  int descriptor = open (path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);

  g_assert_cmpint (write (descriptor, g_bytes_get_data (content, NULL), size_bytes), ==,
                   (gssize)size_bytes);
  close (descriptor);
}

static void
grow (const char *path, GBytes *content)
{
  put_bytes (path, O_APPEND, content, g_bytes_get_size (content));
}

static void
cut (const char *path, GBytes *content)
{
  g_assert_no_errno (truncate (path, (off_t)g_bytes_get_size (content) / 3));
}

/* Only its time tells, and that is set, since the clock may not have ticked. */
static void
overwrite (const char *path, GBytes *content)
{
  gsize half = g_bytes_get_size (content) / 2;
  g_autoptr (GBytes) rear = g_bytes_new_from_bytes (content, half, half);

  put_bytes (path, 0, rear, half);
  g_assert_no_errno (utimensat (AT_FDCWD, path, (struct timespec[]){ { 1 }, { 1 } }, 0));
}

static void
replace (const char *path, GBytes *content)
{
  g_autofree char *other = g_build_filename (msp_test_scratch_dir (), "other", NULL);

  put_bytes (other, 0, content, g_bytes_get_size (content) / 2);
  g_assert_no_errno (rename (other, path));
}

static char *
make_input (const Site *site, const Form *form)
{
  const char *folder = msp_test_scratch_dir ();

  write_job (folder, form->format, 3);
  if (form->packed_name == NULL)
    return g_strdup (folder);
  if (!g_str_has_suffix (form->packed_name, ".msprof"))
    return msp_test_pack (folder, form->packed_name, FALSE);

  char *path = g_build_filename (msp_test_scratch_dir (), form->packed_name, NULL);
  g_autoptr (Victim) import = victim_start ((const char *[]){ "import", folder, "-o", path, NULL },
                                            (Trap){ .temp_dir = site->temp });

  victim_finish (import, 0);
  return path;
}

static char *
find_file (const char *input, const char *pattern)
{
  g_autofree char *whole = g_strconcat (input, pattern, NULL);
  glob_t found;

  g_assert_cmpint (glob (whole, 0, NULL, &found), ==, 0);

  char *path = realpath (found.gl_pathv[0], NULL);
  globfree (&found);
  return path;
}

static void
assert_change_is_told (const Site *site, const Victim *victim)
{
  g_autofree char *path = g_build_filename (site->out, "report.json", NULL);
  g_autofree char *report = NULL;

  /* Its checksums may tell first. */
  if (strstr (victim->err->str, "[saved.damaged]") == NULL)
    assert_says (victim, "changed while it was read");
  if (victim->exit_status == 3)
    {
      site_assert (site, site->earlier_files);
      return;
    }
  g_assert_cmpint (victim->exit_status, ==, 0);
  g_assert_true (g_file_get_contents (path, &report, NULL, NULL));
  g_assert_nonnull (strstr (report, "\"bundle.changed\""));
}

static void
test_change_is_told (gconstpointer form)
{
  static const Change changes[] = { grow, cut, overwrite, replace };
  static const Writer writer = { "", "IN -o OUT -j 1 --plugins compare --format json" };
  g_autoptr (Site) site = site_new (&writer, SHIM_NOTHING, NULL);
  g_autofree char *input = make_input (site, form);
  g_autofree char *path = find_file (input, ((const Form *)form)->pattern);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) content = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (Victim) sound = site_start (site, input, (Trap){ SHIM_READ, path });

  victim_finish (sound, 0);
  g_assert_null (strstr (sound->err->str, "changed"));
  for (int at = 1; at <= sound->call_count; at++)
    for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
      if (g_test_thorough () || at == (sound->call_count + 1) / 2)
        {
          site_reset (site);
          put_bytes (path, O_TRUNC, content, g_bytes_get_size (content));

          g_autoptr (Victim) victim = site_start (site, input, (Trap){ SHIM_READ, path, at });

          victim_await_call (victim);
          changes[i](path, content);
          victim_resume (victim, (ShimOrder){ 0 });
          victim_finish (victim, -1);
          assert_change_is_told (site, victim);
        }
}

/* The copy is made in a second pass, with the first write. */
static void
test_a_torn_copy_is_refused (void)
{
  static const Writer writer = { "", "-m p2p_pairing -d IN -o OUT -j 1", MSP_SAMPLE_DB };
  g_autoptr (Site) site = site_new (&writer, SHIM_NOTHING, NULL);
  g_autofree char *path = find_file (site->earlier_input, "/*/*/ascend_pytorch_profiler*.db");
  g_autoptr (GBytes) more = g_bytes_new_static ("more", 4);
  g_autoptr (Victim) victim = site_start (site, site->earlier_input, (Trap){ SHIM_WRITE, .at = 1 });

  victim_await_call (victim);
  grow (path, more);
  victim_resume (victim, (ShimOrder){ 0 });
  victim_finish (victim, 3);
  assert_says (victim, "changed while it was copied");
  site_assert (site, site->earlier_files);
}

void
add_changing_input_tests (void)
{
  static const Form forms[] = {
    { "trace", MSP_SAMPLE_TEXT, NULL, "/*/*/trace_view.json" },
    { "database", MSP_SAMPLE_DB, NULL, "/*/*/ascend_pytorch_profiler*.db" },
    { "zip", MSP_SAMPLE_TEXT, "job.zip", "" },
    /* Only under `-m thorough`: */
    { "table", MSP_SAMPLE_TEXT, NULL, "/*/*/kernel_details.csv" },
    { "tar-gz", MSP_SAMPLE_TEXT, "job.tar.gz", "" },
    { "saved-model", MSP_SAMPLE_TEXT, "job.msprof", "" },
  };

  for (gsize i = 0; i < (g_test_thorough () ? G_N_ELEMENTS (forms) : N_QUICK_FORMS); i++)
    {
      g_autofree char *path = g_strconcat ("/faults/changing/", forms[i].name, NULL);

      g_test_add_data_func (path, &forms[i], test_change_is_told);
    }
  g_test_add_func ("/faults/changing/a-torn-copy-is-refused", test_a_torn_copy_is_refused);
}
