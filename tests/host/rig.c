#include "tests/host/rig.h"

#include "core/base/locations.h"

const char *
rig_plugin_folder (const char *fixtures)
{
  const char *folder = msp_test_scratch_dir ();
  g_auto (GStrv) names = g_strsplit (fixtures, ",", -1);

  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *from = g_strdup_printf (MSP_FIXTURE_DIR "/%s.so", *name);
      g_autofree char *to = g_strdup_printf ("%s/%s.so", folder, *name);
      g_autofree char *contents = NULL;
      gsize size_bytes;

      g_assert_true (g_file_get_contents (from, &contents, &size_bytes, NULL));
      g_assert_true (g_file_set_contents (to, contents, (gssize)size_bytes, NULL));
    }
  return folder;
}

Rig *
rig_new (const char *fixtures)
{
  Rig *self = g_new0 (Rig, 1);
  const char *shipped[] = { msp_locations_config_dirs ()[0], NULL };
  g_autoptr (GError) error = NULL;

  self->files = msp_config_load (shipped, NULL, &error);
  g_assert_no_error (error);
  self->config = json_node_get_object (msp_config_root (self->files));
  self->catalogue = msp_catalogue_load (shipped, "en", &error);
  if (fixtures != NULL)
    self->registry = msp_registry_discover ((const char *[]){ rig_plugin_folder (fixtures), NULL },
                                            self->config, &error);
  g_assert_no_error (error);
  self->jobs = 2;
  rig_set_model (self, G_MAXUINT32, 3, 0, -1);
  return self;
}

void
rig_free (Rig *self)
{
  g_clear_pointer (&self->outcomes, g_ptr_array_unref);
  g_clear_pointer (&self->registry, msp_registry_free);
  msp_model_free (self->model);
  msp_catalogue_free (self->catalogue);
  msp_config_free (self->files);
  g_free (self->reason);
  g_free (self);
}

static void
add_profile (MspModel *model, MspRole role, int rank, int n_kernels)
{
  g_autoptr (MspDraft) draft = msp_draft_new ();
  g_autofree char *name = g_strdup_printf ("k%d", rank);
  g_autofree char *source = g_strdup_printf ("job/%d", rank);
  MspProfile profile = { .role = role, .rank = rank, .platform = "ascend", .source = source };

  for (int i = 0; i < n_kernels; i++)
    {
      MspKernelRow *kernel = msp_draft_add_to_kernels (draft);

      kernel->name = msp_draft_intern (draft, name);
      kernel->dur_ns = 10L * (rank + 1);
    }
  g_assert_nonnull (msp_model_add (model, &profile, draft, NULL));
}

void
rig_set_model (Rig *self, guint64 memory_budget_bytes, int n_targets, int n_baselines,
               int empty_rank)
{
  g_clear_pointer (&self->model, msp_model_free);
  self->model = msp_model_new (memory_budget_bytes);
  for (int rank = 0; rank < n_baselines; rank++)
    add_profile (self->model, MSP_ROLE_BASELINE, rank, 2);
  for (int rank = 0; rank < n_targets; rank++)
    add_profile (self->model, MSP_ROLE_TARGET, rank, rank == empty_rank ? 0 : 2);
  add_profile (self->model, MSP_ROLE_NONE, 0, 2);
  g_assert_true (msp_model_freeze (self->model, NULL));
}

void
rig_set (Rig *self, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *setting = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  msp_apply_setting (self->registry, self->config, setting, &error);
  g_assert_no_error (error);
}

static void
on_progress (guint64 done_calls, guint64 total_calls, gpointer user_data)
{
  Rig *self = user_data;

  g_assert_cmpuint (done_calls, >=, self->done_calls);
  self->done_calls = done_calls;
  self->total_calls = total_calls;
  if (done_calls < total_calls)
    self->last_unfinished_share = (double)done_calls / (double)total_calls;
}

const MspOutcome *
rig_run (Rig *self, const char *names)
{
  g_auto (GStrv) list = names != NULL ? g_strsplit (names, ",", -1) : NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSelection) selection =
      msp_selection_new (self->registry, (const char *const *)list, self->config, &error);
  MspRunOptions options = { self->jobs,
                            self->config,
                            self->catalogue,
                            g_test_verbose (),
                            on_progress,
                            self,
                            .is_in_process = self->is_in_process };

  g_assert_no_error (error);
  g_clear_pointer (&self->outcomes, g_ptr_array_unref);
  self->done_calls = 0;
  self->outcomes = msp_selection_run (selection, self->model, &options);
  g_assert_cmpuint (self->done_calls, ==, self->total_calls);
  return self->outcomes->pdata[self->outcomes->len - 1];
}

const MspOutcome *
rig_outcome (const Rig *self, const char *name)
{
  for (guint i = 0; i < self->outcomes->len; i++)
    if (g_str_equal (((MspOutcome *)self->outcomes->pdata[i])->name, name))
      return self->outcomes->pdata[i];
  g_error ("no outcome of %s", name);
}

const char *
rig_reason (Rig *self, const MspReason *reason)
{
  g_clear_pointer (&self->reason, g_free);
  if (reason->id == NULL)
    return "";
  self->reason =
      msp_catalogue_format (self->catalogue, reason->id, reason->fields, reason->n_fields);
  return self->reason != NULL ? self->reason : reason->id;
}

char *
rig_fields_text (const Rig *self, const MspField *fields, guint32 n_fields)
{
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < n_fields; i++)
    {
      g_string_append_printf (text, "%s%s=", i > 0 ? " " : "", fields[i].name);
      if (fields[i].value.type == MSP_TYPE_BOOL)
        g_string_append (text, fields[i].value.as.integer ? "true" : "false");
      else
        msp_catalogue_append_value (self->catalogue, text, fields[i].value, "");
    }
  return g_string_free (text, FALSE);
}
