#include "core/mpi/units.h"

#include "core/bundle/sniff.h"
#include "core/mpi/wire.h"
#include "core/readers/folders.h"
#include "core/readers/registry.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* By their names, each of these is whole profiles whatever lies beside it. */
#define STANDALONE_NAMES "*.pt.trace.json|*.msprof"

typedef struct {
  guint32 number;
  char *name;
  guint64 identity;
  guint64 size_bytes;
  GPtrArray *info_names;
} Unit;

typedef struct {
  char *path; /* less a `.gz` or the like, as the readers see it */
  char *root;
  guint64 identity;
  guint64 size_bytes;
  Unit *unit;
} File;

typedef struct {
  const char *name;
  gboolean is_usable;
  gboolean is_folder;
  guint first_file; /* up to, and without, the end */
  guint end_file;
  gboolean has_share;
} Input;

struct MspUnits {
  GArray *inputs;
  GArray *files;
  GPtrArray *units;
  GHashTable *by_path;    /* the Unit of each unit's name and of each file */
  GHashTable *frameworks; /* the roots that are a framework's folder */

  MspShare share;
  GPtrArray *walked_names;
  GPtrArray *walked_inputs;
};

static char *
root_of (MspUnits *self, const char *path)
{
  g_auto (MspPlace) place = msp_place_of (path);

  if (place.marks_framework || msp_name_matches (place.root, "*_ascend_pt|*_ascend_ms"))
    g_hash_table_add (self->frameworks, g_strdup (place.root));
  else if (!place.is_msprof && msp_name_matches (place.name, STANDALONE_NAMES))
    return g_strdup (path);
  return g_steal_pointer (&place.root);
}

/* An archive goes where its files would. */
static char *
root_of_archive (MspUnits *self, const char *path, const char *stem)
{
  g_autofree char *inner_path = g_strconcat (stem, "/file", NULL);
  g_auto (MspPlace) inner = msp_place_of (inner_path);

  if (msp_folders_nesting (stem) == MSP_NESTING_APART)
    return g_strdup (path);
  return root_of (self, inner.marks_framework || inner.is_msprof ? inner_path : stem);
}

/* A network file system shows all its clients the same inode and times, but not the same device.
 * Files on two disks hardly ever agree in all of these, however alike they are. */
static guint64
identify (const struct stat *status)
{
  const guint64 facts[] = { status->st_ino,
                            (guint64)status->st_size,
                            (guint64)status->st_mtim.tv_sec,
                            (guint64)status->st_mtim.tv_nsec,
                            (guint64)status->st_ctim.tv_sec,
                            (guint64)status->st_ctim.tv_nsec };
  guint64 hash = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    {
      hash = (hash ^ facts[i]) * 0xff51afd7ed558ccdu;
      hash ^= hash >> 32;
    }
  return hash;
}

static void
add_file (MspUnits *self, const char *path, const struct stat *status)
{
  g_autofree char *stem = msp_path_without_archive (path);
  File file = { msp_path_without_compression (path), .identity = identify (status) };

  file.root = stem != NULL ? root_of_archive (self, path, stem) : root_of (self, file.path);
  if (msp_registry_wants (file.path, MSP_ALL_TABLES))
    file.size_bytes = (guint64)status->st_size;
  g_array_append_val (self->files, file);
}

static int
compare_names (const FTSENT **a, const FTSENT **b)
{
  return strcmp ((*a)->fts_name, (*b)->fts_name);
}

/* What cannot be listed is reported when the folder is read. */
static void
add_files (MspUnits *self, const char *input)
{
  g_autofree char *path = msp_bundle_display_path (input);
  char *roots[] = { path, NULL };
  FTS *tree = fts_open (roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);

  if (tree == NULL)
    return;
  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    if (node->fts_info == FTS_F)
      add_file (self, node->fts_path, node->fts_statp);
  fts_close (tree);
}

static void
add_input (MspUnits *self, const char *name, gboolean takes_streams, MspDiagnostics *diagnostics)
{
  Input input = { name, .first_file = self->files->len };
  struct stat status = { .st_mode = S_IFIFO };

  if (g_str_equal (name, "-") || (stat (name, &status) == 0 && access (name, R_OK) == 0))
    input.is_usable =
        S_ISFIFO (status.st_mode) ? takes_streams : S_ISDIR (status.st_mode) || status.st_size > 0;
  else if (errno != ENOENT)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_DAMAGE, "bundle.unreadable", name,
                         MSP_FIELDS ({ "cause", msp_text (g_strerror (errno)) }));
  input.is_folder = S_ISDIR (status.st_mode);
  if (input.is_usable && !S_ISFIFO (status.st_mode))
    add_files (self, name);
  input.end_file = self->files->len;
  g_array_append_val (self->inputs, input);
}

static void
unit_free (gpointer data)
{
  Unit *self = data;

  g_ptr_array_unref (self->info_names);
  g_free (self->name);
  g_free (self);
}

static Unit *
find_or_add_unit (MspUnits *self, const char *root)
{
  g_autofree char *outer = msp_layout_outer_root (root);
  const char *name =
      outer != NULL && g_hash_table_contains (self->frameworks, outer) ? outer : root;
  Unit *unit = g_hash_table_lookup (self->by_path, name);

  if (unit == NULL)
    {
      unit = g_new0 (Unit, 1);
      *unit = (Unit){ self->units->len, g_strdup (name), .info_names = g_ptr_array_new () };
      g_ptr_array_add (self->units, unit);
      g_hash_table_insert (self->by_path, unit->name, unit);
    }
  return unit;
}

static void
group_files (MspUnits *self)
{
  for (guint i = 0; i < self->files->len; i++)
    {
      File *file = &g_array_index (self->files, File, i);
      const char *slash = strrchr (file->path, '/');
      const char *name = slash != NULL ? slash + 1 : file->path;

      file->unit = find_or_add_unit (self, file->root);
      file->unit->identity += file->identity;
      file->unit->size_bytes += file->size_bytes;
      if (g_hash_table_insert (self->by_path, file->path, file->unit)
          && msp_layout_rank_of_info (name) != MSP_NULL_I32)
        g_ptr_array_add (file->unit->info_names, (gpointer)name);
    }
}

static void
file_clear (gpointer data)
{
  g_free (((File *)data)->path);
  g_free (((File *)data)->root);
}

MspUnits *
msp_units_list (const char *const *inputs, gboolean takes_streams, MspDiagnostics *diagnostics)
{
  MspUnits *self = g_new (MspUnits, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  *self = (MspUnits){
    .inputs = g_array_new (FALSE, FALSE, sizeof (Input)),
    .files = g_array_new (FALSE, FALSE, sizeof (File)),
    .units = g_ptr_array_new_with_free_func (unit_free),
    .by_path = g_hash_table_new (g_str_hash, g_str_equal),
    .frameworks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .share = { g_hash_table_new (g_str_hash, g_str_equal),
               g_hash_table_new (g_str_hash, g_str_equal) },
    .walked_names = g_ptr_array_new (),
    .walked_inputs = g_ptr_array_new (),
  };
  g_array_set_clear_func (self->files, file_clear);
  for (; *inputs != NULL; inputs++)
    if (g_hash_table_add (seen, g_canonicalize_filename (*inputs, NULL)))
      add_input (self, *inputs, takes_streams, diagnostics);
  group_files (self);
  return self;
}

void
msp_units_free (MspUnits *self)
{
  g_ptr_array_unref (self->walked_inputs);
  g_ptr_array_unref (self->walked_names);
  g_hash_table_unref (self->share.unchosen);
  g_hash_table_unref (self->share.skipped_paths);
  g_hash_table_unref (self->frameworks);
  g_hash_table_unref (self->by_path);
  g_ptr_array_unref (self->units);
  g_array_unref (self->files);
  g_array_unref (self->inputs);
  g_free (self);
}

GVariant *
msp_units_describe (const MspUnits *self)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal);
  GVariantBuilder inputs;
  GVariantBuilder units;

  g_variant_builder_init (&inputs, G_VARIANT_TYPE ("a(ayb)"));
  for (guint i = 0; i < self->inputs->len; i++)
    g_variant_builder_add (&inputs, "(^ayb)", g_array_index (self->inputs, Input, i).name,
                           g_array_index (self->inputs, Input, i).is_usable);
  g_variant_builder_init (&units, G_VARIANT_TYPE ("a(staay)"));
  for (guint i = 0; i < self->units->len; i++)
    {
      Unit *unit = self->units->pdata[i];
      /* One host reads a folder once for each link to it, so each keeps a key of its own. */
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &unit->identity));
      g_autofree char *key = g_strdup_printf ("%" G_GINT64_MODIFIER "x.%u", unit->identity, count);

      g_hash_table_insert (counts, &unit->identity, GUINT_TO_POINTER (count + 1));
      g_variant_builder_add (
          &units, "(st@*)", key, unit->size_bytes,
          g_variant_new_bytestring_array ((const char *const *)unit->info_names->pdata,
                                          unit->info_names->len));
    }
  return g_variant_new (MSP_MPI_LISTING, &inputs, &units);
}

MspShare
msp_units_allot (MspUnits *self, const guint8 *verdicts)
{
  g_hash_table_remove_all (self->share.skipped_paths);
  g_hash_table_remove_all (self->share.unchosen);
  g_ptr_array_set_size (self->walked_names, 0);
  g_ptr_array_set_size (self->walked_inputs, 0);
  for (guint i = 0; i < self->inputs->len; i++)
    {
      Input *input = &g_array_index (self->inputs, Input, i);

      input->has_share = input->first_file == input->end_file;
      for (guint k = input->first_file; k < input->end_file; k++)
        {
          const File *file = &g_array_index (self->files, File, k);
          MspVerdict verdict = verdicts[file->unit->number];

          input->has_share |= verdict != MSP_VERDICT_SKIP;
          if (verdict == MSP_VERDICT_SKIP)
            g_hash_table_add (self->share.skipped_paths, file->path);
          else if (verdict == MSP_VERDICT_UNCHOSEN)
            g_hash_table_add (self->share.unchosen, file->unit->name);
        }
      /* A folder stays, since it keeps the inputs within it from being read a second time. */
      if (input->is_usable && (input->has_share || input->is_folder))
        {
          g_ptr_array_add (self->walked_names, (gpointer)input->name);
          g_ptr_array_add (self->walked_inputs, input);
        }
    }
  g_ptr_array_add (self->walked_names, NULL);
  return self->share;
}

const char *const *
msp_units_inputs (const MspUnits *self)
{
  return (const char *const *)self->walked_names->pdata;
}

gboolean
msp_units_has_share (const MspUnits *self, guint position)
{
  return ((const Input *)self->walked_inputs->pdata[position])->has_share;
}

guint32
msp_units_find (const MspUnits *self, const char *source)
{
  g_autofree char *plain = msp_path_without_compression (source);
  const Unit *unit = msp_mpi_lookup_path (self->by_path, plain);

  return unit != NULL ? unit->number : G_MAXUINT32;
}
