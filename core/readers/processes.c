#include "core/readers/processes.h"

#include "core/model/row-map.h"

static GPtrArray *
add_group (GPtrArray *groups)
{
  g_ptr_array_add (groups, g_ptr_array_new ());
  return groups->pdata[groups->len - 1];
}

GPtrArray *
msp_group_by_process (const GPtrArray *fragments)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);
  g_autoptr (MspRowMap) by_process = msp_row_map_new ();
  g_autoptr (MspRowMap) by_rank = msp_row_map_new ();

  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *fragment = fragments->pdata[i];

      if (fragment->process == MSP_NULL_I64
          || msp_row_map_get (by_process, fragment->process) != MSP_NO_ROW)
        continue;
      msp_row_map_set (by_process, fragment->process, (gint32)groups->len);
      if (fragment->rank != MSP_NULL_I32)
        msp_row_map_set (by_rank, fragment->rank, (gint32)groups->len);
      add_group (groups);
    }

  /* What names no process goes with the only one, or with the one of its rank. */
  GPtrArray *rest = groups->len == 1 ? groups->pdata[0] : add_group (groups);
  for (guint i = 0; i < fragments->len; i++)
    {
      MspFragment *fragment = fragments->pdata[i];
      gint32 group = fragment->process != MSP_NULL_I64
                         ? msp_row_map_get (by_process, fragment->process)
                         : msp_row_map_get (by_rank, fragment->rank);

      g_ptr_array_add (group != MSP_NO_ROW ? groups->pdata[group] : rest, fragment);
    }
  return groups;
}
