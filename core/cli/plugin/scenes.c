#include "core/cli/plugin/scenes.h"

#include "core/base/temp-file.h"
#include "core/report/output.h"
#include "core/report/scratch.h"
#include "sdk/sample/sample.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>

typedef struct {
  const char *file_name;
  MspSampleFormat format;
  int level;
  int ranks;
  int steps;
  int pipeline_parallel;
  gboolean has_baseline;
  gboolean lacks_ranks;
} Recipe;

static const Recipe recipes[MSP_N_SCENES] = {
  [MSP_SCENE_TEXT] = { "text.zip", MSP_SAMPLE_TEXT, 1, 4, 2, 2, .has_baseline = TRUE },
  [MSP_SCENE_DATABASE] = { "database.zip", MSP_SAMPLE_DB, 1, 2, 2, 1, .has_baseline = TRUE },
  [MSP_SCENE_GPU] = { "gpu.zip", MSP_SAMPLE_KINETO, 1, 2, 2, 1, .has_baseline = TRUE },
  [MSP_SCENE_MINIMAL] = { "minimal.zip", MSP_SAMPLE_TEXT, 0, 1, 1, 1 },
  [MSP_SCENE_SOME_RANKS] = { "some-ranks.zip", MSP_SAMPLE_TEXT, 1, 6, 1, 2, .lacks_ranks = TRUE },
  /* Past 64, so that a fixed array or a bit for each rank overflows. */
  [MSP_SCENE_MANY_RANKS] = { "many-ranks.zip", MSP_SAMPLE_TEXT, 1, 72, 1, 1 },
};

struct MspScenes {
  const char *const *inputs;
  const char *baseline;
  const MspLoadOptions *load;
  char *dir;
  char *paths[MSP_N_SCENES];
  char *baseline_paths[MSP_N_SCENES];
  MspModel *models[MSP_N_SCENES];
};

/* The target has a fault, so that analyzers have something to say. */
static gboolean
write_sample (const Recipe *recipe, gboolean is_baseline, const char *path, GError **error)
{
  static const int withheld[] = { 0, 3, 4 };
  MspSampleOptions options = msp_sample_defaults ();

  options.level = recipe->level;
  options.ranks = recipe->ranks;
  options.steps = recipe->steps;
  options.pipeline_parallel = recipe->pipeline_parallel;
  options.layers = 1;
  options.mstx = recipe->level > 0;
  options.withheld = withheld;
  options.n_withheld = recipe->lacks_ranks ? G_N_ELEMENTS (withheld) : 0;
  options.seed += is_baseline;
  options.fault.name = is_baseline ? NULL : "slow-dataloader";
  options.fault.rank = is_baseline ? MSP_SAMPLE_UNSET : recipe->ranks - 1;

  g_autoptr (MspSample) sample = msp_sample_new (&options, error);
  /* The generator writes a zip under this name until it is whole. */
  g_autofree char *partial_path = g_strconcat (path, ".partial", NULL);

  msp_scratch_adopt (path);
  msp_scratch_adopt (partial_path);
  return sample != NULL && msp_sample_write (sample, recipe->format, path, error);
}

static gboolean
generate (MspScenes *self, MspScene scene, GError **error)
{
  const Recipe *recipe = &recipes[scene];

  self->paths[scene] = g_build_filename (self->dir, recipe->file_name, NULL);
  if (recipe->has_baseline)
    self->baseline_paths[scene] = g_strconcat (self->dir, "/baseline-", recipe->file_name, NULL);
  return write_sample (recipe, FALSE, self->paths[scene], error)
         && (!recipe->has_baseline
             || write_sample (recipe, TRUE, self->baseline_paths[scene], error));
}

static MspModel *
read_scene (const MspScenes *self, MspScene scene, const MspLoadOptions *load, GError **error)
{
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  const char *const generated[] = { self->paths[scene], NULL };

  if (scene == MSP_SCENE_INPUT)
    return msp_load (self->inputs, self->baseline, load, diagnostics, error);
  return msp_load (generated, self->baseline_paths[scene], load, diagnostics, error);
}

MspModel *
msp_scenes_skim (const MspScenes *self, MspScene scene, MspTableSet tables, GError **error)
{
  MspLoadOptions load = *self->load;

  load.tables = tables;
  load.is_skimming = TRUE;
  return read_scene (self, scene, &load, error);
}

MspScenes *
msp_scenes_new (const char *const *inputs, const char *baseline, const MspLoadOptions *load,
                GError **error)
{
  g_autoptr (MspScenes) self = g_new (MspScenes, 1);

  *self = (MspScenes){ inputs, baseline, load,
                       g_build_filename (msp_temp_dir (), "msprof-check-XXXXXX", NULL) };
  /* A reader that has gone, as `head` does, must not end us before the folder is removed. */
  (void)signal (SIGPIPE, SIG_IGN);
  if (g_mkdtemp (self->dir) == NULL)
    {
      msp_output_fail (msp_temp_dir (), g_strerror (errno), error);
      g_clear_pointer (&self->dir, g_free);
      return NULL;
    }
  msp_scratch_adopt (self->dir);
  for (MspScene scene = inputs[0] != NULL ? MSP_SCENE_INPUT : MSP_SCENE_TEXT; scene < MSP_N_SCENES;
       scene++)
    {
      if (scene != MSP_SCENE_INPUT && !generate (self, scene, error))
        return NULL;
      self->models[scene] = read_scene (self, scene, load, error);
      if (self->models[scene] == NULL)
        return NULL;
    }
  return g_steal_pointer (&self);
}

static void
discard (char *path)
{
  if (path != NULL)
    g_remove (path);
  g_free (path);
}

void
msp_scenes_free (MspScenes *self)
{
  for (MspScene scene = 0; scene < MSP_N_SCENES; scene++)
    {
      g_clear_pointer (&self->models[scene], msp_model_free);
      discard (self->paths[scene]);
      discard (self->baseline_paths[scene]);
    }
  discard (self->dir);
  g_free (self);
}

const MspModel *
msp_scenes_model (const MspScenes *self, MspScene scene)
{
  return self->models[scene];
}
