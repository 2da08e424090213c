#include "core/host/selection.h"

#include "core/host/analyzer-info.h"
#include "core/host/options.h"

#define ALWAYS_READ (MSP_TABLE_BIT (MSP_TABLE_STEPS) | MSP_TABLE_BIT (MSP_TABLE_METADATA))

static void
selected_free (gpointer data)
{
  MspSelected *item = data;

  g_ptr_array_unref (item->dependencies);
  g_free (item->cycle);
  g_free (item);
}

void
msp_selection_free (MspSelection *self)
{
  g_ptr_array_unref (self->items);
  g_free (self);
}

static MspSelected *
find_item (const GPtrArray *items, const char *name)
{
  for (guint i = 0; i < items->len; i++)
    {
      MspSelected *item = items->pdata[i];

      if (g_str_equal (item->analyzer->name, name))
        return item;
    }
  return NULL;
}

/* Adds the analyzer and all that it depends on, linking the needed ones.
 * NULL if it is not installed. */
static MspSelected *
add_item (GPtrArray *items, const MspRegistry *registry, const char *name)
{
  const MspAnalyzerInfo *analyzer = msp_registry_lookup (registry, name);
  MspSelected *item = find_item (items, name);

  if (item != NULL || analyzer == NULL)
    return item;
  item = g_new0 (MspSelected, 1);
  item->analyzer = analyzer;
  item->dependencies = g_ptr_array_new ();
  g_ptr_array_add (items, item);
  for (char **needed = analyzer->needed_analyzers; *needed != NULL; needed++)
    {
      MspSelected *dependency = add_item (items, registry, *needed);

      if (dependency != NULL)
        g_ptr_array_add (item->dependencies, dependency);
      else if (item->missing_name == NULL)
        item->missing_name = *needed;
    }
  for (char **optional = analyzer->optional_analyzers; *optional != NULL; optional++)
    add_item (items, registry, *optional);
  return item;
}

static char *
search_chain (const MspSelected *from, const MspSelected *to, GHashTable *visited)
{
  for (guint i = 0; i < from->dependencies->len; i++)
    {
      MspSelected *next = from->dependencies->pdata[i];
      g_autofree char *rest = NULL;

      if (next == to)
        rest = g_strdup (to->analyzer->name);
      else if (g_hash_table_add (visited, next))
        rest = search_chain (next, to, visited);
      if (rest != NULL)
        return g_strconcat (from->analyzer->name, " -> ", rest, NULL);
    }
  return NULL;
}

/* The names along a chain of dependencies, or NULL if there is none. */
static char *
find_chain (const MspSelected *from, const MspSelected *to)
{
  g_autoptr (GHashTable) visited = g_hash_table_new (NULL, NULL);

  return search_chain (from, to, visited);
}

static void
break_needed_cycles (GPtrArray *items)
{
  for (guint i = 0; i < items->len; i++)
    {
      MspSelected *item = items->pdata[i];

      item->cycle = find_chain (item, item);
    }
  for (guint i = 0; i < items->len; i++)
    {
      MspSelected *item = items->pdata[i];

      if (item->cycle != NULL)
        g_ptr_array_set_size (item->dependencies, 0);
    }
}

/* An optional dependency that would close a cycle is done without. */
static void
link_optional (const GPtrArray *items, MspSelected *item)
{
  for (char **name = item->analyzer->optional_analyzers; *name != NULL; name++)
    {
      MspSelected *dependency = find_item (items, *name);
      g_autofree char *way_back = dependency != NULL ? find_chain (dependency, item) : NULL;

      if (dependency != NULL && dependency != item && way_back == NULL)
        g_ptr_array_add (item->dependencies, dependency);
    }
}

static void
append_after_dependencies (GPtrArray *ordered, MspSelected *item)
{
  if (g_ptr_array_find (ordered, item, NULL))
    return;
  for (guint i = 0; i < item->dependencies->len; i++)
    append_after_dependencies (ordered, item->dependencies->pdata[i]);
  g_ptr_array_add (ordered, item);
}

MspSelection *
msp_selection_new (const MspRegistry *registry, const char *const *names, JsonObject *config,
                   GError **error)
{
  const GPtrArray *installed = msp_registry_analyzers (registry);

  for (const char *const *name = names; name != NULL && *name != NULL; name++)
    if (msp_registry_find (registry, *name, error) == NULL)
      return NULL;

  g_autoptr (MspSelection) self = g_new0 (MspSelection, 1);
  g_autoptr (GPtrArray) items = g_ptr_array_new ();

  for (const char *const *name = names; name != NULL && *name != NULL; name++)
    add_item (items, registry, *name)->is_requested = TRUE;
  for (guint i = 0; names == NULL && i < installed->len; i++)
    {
      const MspAnalyzerInfo *analyzer = installed->pdata[i];

      if (analyzer->flags & MSP_ANALYZER_DEFAULT)
        add_item (items, registry, analyzer->name)->is_requested = TRUE;
    }
  break_needed_cycles (items);
  for (guint i = 0; i < items->len; i++)
    link_optional (items, items->pdata[i]);

  self->items = g_ptr_array_new_with_free_func (selected_free);
  for (guint i = 0; i < items->len; i++)
    append_after_dependencies (self->items, items->pdata[i]);
  for (guint i = 0; i < items->len; i++)
    {
      MspSelected *item = items->pdata[i];

      item->tables = item->analyzer->needed_tables | item->analyzer->optional_tables | ALWAYS_READ;
      if (!msp_options_settle (item->analyzer, config, error)
          || !msp_options_add_extra_tables (item->analyzer, config, &item->tables, error))
        return NULL;
    }
  return g_steal_pointer (&self);
}

MspTableSet
msp_selection_tables (const MspSelection *self)
{
  MspTableSet tables = ALWAYS_READ;

  for (guint i = 0; i < self->items->len; i++)
    tables |= ((MspSelected *)self->items->pdata[i])->tables;
  return tables;
}

char **
msp_selection_file_patterns (const MspSelection *self)
{
  g_autoptr (GPtrArray) analyzers = g_ptr_array_new ();

  for (guint i = 0; i < self->items->len; i++)
    g_ptr_array_add (analyzers, (gpointer)((MspSelected *)self->items->pdata[i])->analyzer);
  return msp_analyzers_file_patterns (analyzers);
}

gboolean
msp_selection_skims (const MspSelection *self)
{
  for (guint i = 0; i < self->items->len; i++)
    if (!(((MspSelected *)self->items->pdata[i])->analyzer->flags & MSP_ANALYZER_SKIMS))
      return FALSE;
  return self->items->len > 0;
}
