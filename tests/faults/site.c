#include "tests/faults/site.h"

#include "tests/support/support.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REPORT "IN -o OUT --plugins compare --format "

const Writer writers[] = {
  { "xlsx", REPORT "xlsx" },
  { "sqlite", REPORT "sqlite" },
  { "added-tables", "-m compute_op_sum -d IN -o OUT" },
  { "notebook", "-m compute_op_sum --export_type notebook -d IN -o OUT" },
  { "fresh-folder", "cluster -m all -d IN -o OUT" },
  { "database-copies", "-m p2p_pairing -d IN -o OUT", MSP_SAMPLE_DB },
  { "trace", "export --trace --plugins compare IN -o OUT" },
  { "kernel-details", "export --kernel-details IN -o OUT" },
  { "import", "import IN -o OUT/job.msprof" },
  { "documents", REPORT "json,html,markdown,csv" },
};
const gsize n_writers = G_N_ELEMENTS (writers);

const Writer all_formats = { "all-formats", REPORT "json,html,markdown,xlsx,sqlite,csv" };

void
write_job (const char *path, MspSampleFormat format, guint64 seed)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.seed = seed;
  options.jitter = 0.1;
  options.steps = options.pipeline_parallel = 2;
  options.layers = options.microbatches = 1;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, format, path, NULL));
}

static int
compare_names (const FTSENT **a, const FTSENT **b)
{
  return strcmp ((*a)->fts_name, (*b)->fts_name);
}

static FTS *
open_tree (const char *dir)
{
  return fts_open ((char *[]){ (char *)dir, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);
}

char *
list_tree (const char *dir)
{
  GString *listing = g_string_new (NULL);
  FTS *tree = open_tree (dir);

  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    {
      g_autoptr (GMappedFile) file =
          node->fts_info == FTS_F ? g_mapped_file_new (node->fts_path, FALSE, NULL) : NULL;
      g_autoptr (GBytes) bytes = file != NULL ? g_mapped_file_get_bytes (file) : NULL;

      if (node->fts_level > 0 && node->fts_info != FTS_DP)
        g_string_append_printf (listing, "%s=%x ", node->fts_path + strlen (dir),
                                bytes != NULL ? g_bytes_hash (bytes) : 0);
    }
  fts_close (tree);
  return g_string_free (listing, FALSE);
}

/* Links do, since a write to one would show in the listing just as well. */
void
site_reset (const Site *self)
{
  FTS *tree = open_tree (self->earlier_out);

  msp_test_remove_tree (self->out);
  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    {
      g_autofree char *path =
          g_strconcat (self->out, node->fts_path + strlen (self->earlier_out), NULL);

      if (node->fts_info == FTS_D)
        g_assert_no_errno (mkdir (path, 0777));
      if (node->fts_info == FTS_F)
        g_assert_no_errno (link (node->fts_path, path));
    }
  fts_close (tree);
}

Victim *
site_start (const Site *self, const char *input, Trap trap)
{
  g_auto (GStrv) words = g_strsplit (self->writer->line, " ", -1);

  for (char **word = words; *word != NULL; word++)
    {
      g_autofree char *pattern = *word;

      if (g_str_equal (pattern, "IN"))
        *word = g_strdup (input != NULL ? input : self->input);
      else if (g_str_has_prefix (pattern, "OUT"))
        *word = g_strconcat (self->out, pattern + strlen ("OUT"), NULL);
      else
        *word = g_steal_pointer (&pattern);
    }
  /* libxlsxwriter abandons its zip when a write fails. */
  trap.may_leak = trap.kind == SHIM_WRITE && trap.at > 0 && strstr (self->writer->line, "xlsx");
  trap.temp_dir = self->temp;
  trap.under = trap.under != NULL ? trap.under : self->home;
  return victim_start ((const char *const *)words, trap);
}

/* The shim sees paths without links in them. */
static char *
make_real_dir (void)
{
  return realpath (msp_test_scratch_dir (), NULL);
}

Site *
site_new (const Writer *writer, ShimKind kind, int *call_count)
{
  Site *self = g_new0 (Site, 1);

  *self = (Site){ writer, make_real_dir (), make_real_dir (), .home = make_real_dir (),
                  .temp = make_real_dir () };
  self->out = g_build_filename (self->home, "out", NULL);
  self->earlier_out = g_build_filename (msp_test_scratch_dir (), "out", NULL);
  write_job (self->earlier_input, writer->format, 1);
  write_job (self->input, writer->format, 2);
  self->input_listing = list_tree (self->input);

  g_autoptr (Victim) earlier = site_start (self, self->earlier_input, (Trap){ 0 });
  victim_finish (earlier, 0);
  self->earlier_files = list_tree (self->home);
  g_assert_no_errno (rename (self->out, self->earlier_out));
  site_reset (self);

  g_autoptr (Victim) later = site_start (self, NULL, (Trap){ kind });
  victim_finish (later, 0);
  self->new_files = list_tree (self->home);
  g_assert_cmpstr (self->new_files, !=, self->earlier_files);
  g_assert_true (kind == SHIM_NOTHING || later->call_count > 0);
  if (call_count != NULL)
    *call_count = later->call_count;
  site_reset (self);
  return self;
}

void
site_free (Site *self)
{
  free (self->earlier_input);
  free (self->input);
  free (self->home);
  free (self->temp);
  g_free (self->input_listing);
  g_free (self->out);
  g_free (self->earlier_out);
  g_free (self->earlier_files);
  g_free (self->new_files);
  g_free (self);
}

void
site_assert (const Site *self, const char *files)
{
  g_autofree char *output = list_tree (self->home);
  g_autofree char *input = list_tree (self->input);
  g_autofree char *temporary = list_tree (self->temp);

  g_assert_cmpstr (output, ==, files);
  g_assert_cmpstr (input, ==, self->input_listing);
  g_assert_cmpstr (temporary, ==, "");
}

gboolean
is_call_tried (int at, int count)
{
  return g_test_thorough () || at == (count + 1) / 2 || at == count;
}

void
assert_says (const Victim *victim, const char *text)
{
  if (strstr (victim->err->str, text) == NULL)
    g_assert_cmpstr (victim->err->str, ==, text);
}

void
assert_one_line (const Victim *victim)
{
  if (g_strcmp0 (strchr (victim->err->str, '\n'), "\n") != 0)
    g_assert_cmpstr (victim->err->str, ==, "one line");
}

void
add_for_each (const char *path, const Writer *list, gsize count, GTestDataFunc test)
{
  for (const Writer *writer = list; writer < list + count; writer++)
    {
      g_autofree char *full_path = g_strconcat (path, "/", writer->name, NULL);

      g_test_add_data_func (full_path, writer, test);
    }
}
