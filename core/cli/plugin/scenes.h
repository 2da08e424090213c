/* The profiles that a plugin is checked on. */
#pragma once

#include "core/readers/load.h"

/* In the order in which one is chosen as the base of the further checks. */
typedef enum {
  MSP_SCENE_INPUT, /* the user's own, if any */
  MSP_SCENE_TEXT,
  MSP_SCENE_DATABASE,
  MSP_SCENE_GPU,
  MSP_SCENE_MINIMAL,
  MSP_SCENE_SOME_RANKS,
  MSP_SCENE_MANY_RANKS,
  MSP_N_SCENES,
} MspScene;

typedef struct MspScenes MspScenes;

/* Generates the samples in a temporary folder, and reads all of them. Borrows its arguments;
 * @inputs may be empty, and @baseline NULL. */
MspScenes *msp_scenes_new (const char *const *inputs, const char *baseline,
                           const MspLoadOptions *load, GError **error);
void msp_scenes_free (MspScenes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspScenes, msp_scenes_free)

/* With all tables. NULL for MSP_SCENE_INPUT without inputs. */
const MspModel *msp_scenes_model (const MspScenes *self, MspScene scene);

/* Reads it anew, as a run that skims and needs only @tables would. */
MspModel *msp_scenes_skim (const MspScenes *self, MspScene scene, MspTableSet tables,
                           GError **error);
