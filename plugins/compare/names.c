#include "names.h"

#include <string.h>

#define ARROW "=>"
#define FRAME_PREFIX "nn.Module:"

static const MspValue *
find_name_map (MspRun *run)
{
  return msp_value_at (run->host->config (run, "compare"), "name-map");
}

MspStatus
check_name_map (MspRun *run)
{
  const MspValue *map = find_name_map (run);

  for (uint32_t i = 0; map != NULL && i < map->n_items; i++)
    if (map->items[i]->text == NULL || strstr (map->items[i]->text, ARROW) == NULL)
      return msp_fail (run, "compare.bad-name-map", MSP_FIELDS ({ "position", msp_int (i + 1) }));
  return MSP_OK;
}

const char *
map_name (MspRun *run, const char *name)
{
  const MspValue *map = find_name_map (run);

  for (uint32_t i = 0; map != NULL && i < map->n_items; i++)
    {
      const char *item = map->items[i]->text;

      if (item != NULL && msp_starts_with (item, name)
          && msp_starts_with (item + strlen (name), ARROW))
        return item + strlen (name) + strlen (ARROW);
    }
  return name;
}

MspModuleTree
find_modules (MspRun *run, const MspProfile *profile)
{
  MspHostEventView events = msp_view_host_events (run, profile);
  bool has_frames =
      events.count > 0 && memchr (events.kind, MSP_HOST_MODULE, (size_t)events.count) != NULL;

  if (!has_frames && msp_view_markers (run, profile).count == 0)
    return (MspModuleTree){ 0 };
  return msp_module_tree (run, profile, has_frames ? NULL : "Module");
}

const char *
bare_class_name (const char *class_name)
{
  return msp_starts_with (class_name, FRAME_PREFIX " ") ? class_name + strlen (FRAME_PREFIX " ")
                                                        : class_name;
}

/* The `_2` of `Linear_2`; the empty end if there is none. */
static const char *
find_instance_number (const char *name)
{
  const char *mark = strrchr (name, '_');
  bool is_number =
      mark != NULL && mark[1] != '\0' && mark[1 + strspn (mark + 1, "0123456789")] == '\0';

  return is_number ? mark : name + strlen (name);
}

static ModuleName
name_forward_path (MspRun *run, const char *recorded, const ModuleName *parent)
{
  const char *name = map_name (run, recorded);
  const char *number = find_instance_number (name);
  const char *bare = bare_class_name (name);
  const char *renamed = map_name (run, msp_format (run, "%.*s", (int)(number - bare), bare));
  const char *class_name = msp_format (run, "%.*s%s", (int)(bare - name), name, renamed);

  return (ModuleName){
    msp_format (run, "%s/%s%s%s", parent != NULL ? parent->path : "", bare != name ? " " : "",
                renamed, number),
    class_name,
    parent != NULL ? parent->level + 1 : 1,
  };
}

const ModuleName *
name_modules (MspRun *run, const MspModuleTree *tree)
{
  ModuleName *names = MSP_NEW (run, ModuleName, (size_t)tree->path_count);

  for (int32_t i = 0; i < tree->path_count; i++)
    {
      const MspModulePath *path = &tree->paths[i];
      const ModuleName *parent = path->parent != MSP_NO_ROW ? &names[path->parent] : NULL;

      if (path->is_backward && parent != NULL)
        names[i] = (ModuleName){ msp_format (run, "/[ BACKWARD ]%s", parent->path),
                                 parent->class_name, parent->level + 1 };
      else
        names[i] = name_forward_path (run, path->name, parent);
    }
  return names;
}
