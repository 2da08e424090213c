#include "core/model/comm-names.h"

#include <msprof/lib/group-hash.h>
#include <string.h>

char *
msp_group_hash (const char *group_name)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT, msp_hash_group_name (group_name));
}

char *
msp_collective_type (const char *name)
{
  /* Longer names come before those that they contain. */
  static const char *const types[] = {
    "batchsendrecv", "sendrecv",   "reducescatterv", "reducescatter", "allreduce", "allgatherv",
    "allgather",     "alltoallvc", "alltoallv",      "alltoall",      "broadcast", "barrier",
    "receive",       "recv",       "send",           "reduce",        "scatter",   "gather",
  };
  g_autofree char *lower = g_ascii_strdown (name, (gssize)strcspn (name, "("));
  g_auto (GStrv) words = g_strsplit (lower, "_", -1);
  g_autofree char *joined = g_strjoinv ("", words);

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (strstr (joined, types[i]) != NULL)
      return g_strdup (g_str_equal (types[i], "recv") ? "receive" : types[i]);

  gboolean has_prefix = g_strv_length (words) > 1
                        && (g_str_equal (words[0], "hcom") || g_str_has_prefix (words[0], "nccl"));
  return g_strdup (words[0] != NULL ? words[has_prefix] : "");
}

gboolean
msp_collective_type_is_p2p (const char *type)
{
  return strstr (type, "send") != NULL || strstr (type, "recv") != NULL
         || strstr (type, "receive") != NULL;
}

int
msp_collective_hash_suffix (const char *name)
{
  const char *mark = strstr (name, "__");
  gsize digits = mark != NULL ? strspn (mark + 2, "0123456789") : 0;

  if (digits == 0 || digits > 3 || mark[2 + digits] != '_')
    return -1;
  return (int)g_ascii_strtoll (mark + 2, NULL, 10);
}
