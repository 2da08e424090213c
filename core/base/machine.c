#include "core/base/machine.h"

#include <string.h>
#include <unistd.h>

/* A file that is absent or says `max` sets no limit. */
static guint64
read_limit_bytes (const char *path)
{
  g_autofree char *text = NULL;
  guint64 bytes = 0;

  if (g_file_get_contents (path, &text, NULL, NULL)
      && g_ascii_string_to_unsigned (g_strstrip (text), 10, 1, G_MAXUINT64, &bytes, NULL))
    return bytes;
  return G_MAXUINT64;
}

/* A container may see its own group at the top, and yet be told the path that it has outside. */
static guint64
lowest_limit_bytes (const char *top_dir, const char *group, const char *file_name)
{
  g_autofree char *ancestor = g_strdup (group);
  guint64 lowest_bytes = G_MAXUINT64;

  for (char *end = strchr (ancestor, '\0'); end != NULL; end = strrchr (ancestor, '/'))
    {
      *end = '\0';

      g_autofree char *path = g_build_filename (top_dir, ancestor, file_name, NULL);
      guint64 bytes = read_limit_bytes (path);

      lowest_bytes = MIN (lowest_bytes, bytes);
    }
  return lowest_bytes;
}

guint64
msp_cgroup_limit_bytes (const char *membership, const char *mount_dir)
{
  g_auto (GStrv) lines = g_strsplit (membership, "\n", -1);
  g_autofree char *version_1_dir = g_build_filename (mount_dir, "memory", NULL);
  guint64 lowest_bytes = G_MAXUINT64;

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3); /* number, controllers, group */
      guint64 bytes = G_MAXUINT64;

      if (g_strv_length (fields) < 3)
        continue;
      if (fields[1][0] == '\0')
        bytes = lowest_limit_bytes (mount_dir, fields[2], "memory.max");
      else if (g_str_equal (fields[1], "memory"))
        bytes = lowest_limit_bytes (version_1_dir, fields[2], "memory.limit_in_bytes");
      lowest_bytes = MIN (lowest_bytes, bytes);
    }
  return lowest_bytes;
}

static gpointer
measure_memory (gpointer bytes)
{
  guint64 physical_bytes = (guint64)sysconf (_SC_PHYS_PAGES) * (guint64)sysconf (_SC_PAGESIZE);
  g_autofree char *membership = NULL;
  guint64 allowed_bytes = g_file_get_contents ("/proc/self/cgroup", &membership, NULL, NULL)
                              ? msp_cgroup_limit_bytes (membership, "/sys/fs/cgroup")
                              : G_MAXUINT64;

  *(guint64 *)bytes = MIN (physical_bytes, allowed_bytes);
  return bytes;
}

guint64
msp_machine_memory_bytes (void)
{
  static GOnce once = G_ONCE_INIT;
  static guint64 bytes;

  return *(const guint64 *)g_once (&once, measure_memory, &bytes);
}
