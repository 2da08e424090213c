#include "tests/outputs/support.h"

#include <archive.h>

char *
write_job (const MspSampleOptions *options, MspSampleFormat format, const char *relative_path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSample) sample = msp_sample_new (options, &error);
  char *path = g_build_filename (msp_test_scratch_dir (), relative_path, NULL);

  g_assert_no_error (error);
  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);
  return path;
}

static void
append_bytes (GString *text, const char *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    g_string_append_c (text, bytes[i] != '\0' ? bytes[i] : ' ');
}

static void
append_workbook (GString *text, const char *path)
{
  struct archive *zip = archive_read_new ();
  struct archive_entry *entry = NULL;
  char buffer[1 << 14];

  archive_read_support_format_zip (zip);
  g_assert_cmpint (archive_read_open_filename (zip, path, sizeof buffer), ==, ARCHIVE_OK);
  while (archive_read_next_header (zip, &entry) == ARCHIVE_OK)
    for (gssize size; (size = archive_read_data (zip, buffer, sizeof buffer)) > 0;)
      append_bytes (text, buffer, (gsize)size);
  archive_read_free (zip);
}

static void
append_tree (GString *text, const char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;

  if (g_str_has_suffix (path, ".xlsx"))
    append_workbook (text, path);
  else if (dir == NULL && g_file_get_contents (path, &bytes, &size, NULL))
    append_bytes (text, bytes, size);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      g_string_append_printf (text, "\n%s\n", name);
      append_tree (text, child);
    }
}

char *
read_output (const MspTestRun *run, const char *relative_path)
{
  g_autofree char *path = g_build_filename (run->output_dir, relative_path, NULL);
  GString *text = g_string_new (NULL);

  append_tree (text, path);
  g_assert_cmpuint (text->len, >, 0);
  return g_string_free (text, FALSE);
}

char *
read_all_outputs (const MspTestRun *run)
{
  GString *text = g_string_new (run->out);

  g_string_append (text, run->err);
  if (run->output_dir != NULL)
    append_tree (text, run->output_dir);
  return g_string_free (text, FALSE);
}

void
assert_absent (const char *text, const char *part)
{
  const char *found = strstr (text, part);
  g_autofree char *place = found != NULL ? g_strndup (found - MIN (found - text, 80), 200) : NULL;

  g_assert_cmpstr (place, ==, NULL);
}
