/* The names by which the two sides' operators and modules are matched. */
#pragma once

#include <msprof/sdk.h>

/* Fails, explained, if an item of `name-map` is not `OLD=>NEW`. */
MspStatus check_name_map (MspRun *run);

/* What `name-map` turns @name into; @name itself if nothing. */
const char *map_name (MspRun *run, const char *name);

typedef struct {
  const char *path;       /* `/ Net_0/ Linear_2`, or `/[ BACKWARD ]/ Net_0/ Linear_2` */
  const char *class_name; /* `nn.Module: Linear` */
  int level;              /* the slashes that the path adds */
} ModuleName;

/* The profile's modules: its `nn.Module:` frames, or else its ranges of the domain `Module`. */
MspModuleTree find_modules (MspRun *run, const MspProfile *profile);

/* One for each path of @tree. `name-map` applies to whole names and to classes. */
const ModuleName *name_modules (MspRun *run, const MspModuleTree *tree);

/* A class without the prefix that all frames have. */
const char *bare_class_name (const char *class_name);
