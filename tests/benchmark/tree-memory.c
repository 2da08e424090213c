#include "tests/benchmark/tree-memory.h"

#include <linux/kcmp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STAT_BLOCK_BYTES 512

typedef struct {
  GPid id;
  GPid parent;
} Process;

/* The number after @label in a file of /proc/@id, or -1: a process may end at any moment. */
static gint64
read_field (GPid id, const char *file, const char *label)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", id, file);
  g_autofree char *text = NULL;
  const char *field = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;

  return field != NULL ? g_ascii_strtoll (field + strlen (label), NULL, 10) : -1;
}

static GArray *
list_processes (void)
{
  GArray *processes = g_array_new (FALSE, FALSE, sizeof (Process));
  g_autoptr (GDir) dir = g_dir_open ("/proc", 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (g_ascii_isdigit (name[0]))
      {
        Process process = { .id = (GPid)g_ascii_strtoll (name, NULL, 10) };

        process.parent = (GPid)read_field (process.id, "status", "\nPPid:");
        g_array_append_val (processes, process);
      }
  return processes;
}

static guint64
private_bytes (GPid id)
{
  /* Pss_Anon divides the pages that a fork still shares. Kernels before 5.3 lack it. */
  gint64 kibibytes = read_field (id, "smaps_rollup", "\nPss_Anon:");

  if (kibibytes < 0)
    kibibytes = read_field (id, "status", "\nRssAnon:");
  return (guint64)MAX (kibibytes, 0) * 1024;
}

static guint64
unseen_memfd_bytes (GPid id, GHashTable *seen_inodes)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", id);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint64 bytes = 0;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (path, NULL);
      struct stat status;

      if (target != NULL && g_str_has_prefix (target, "/memfd:") && stat (path, &status) == 0
          && g_hash_table_add (seen_inodes, GSIZE_TO_POINTER (status.st_ino)))
        bytes += (guint64)status.st_blocks * STAT_BLOCK_BYTES;
    }
  return bytes;
}

/* Until it execs, a child of posix_spawn () lives in its parent's memory. */
static gboolean
borrows_memory (Process process)
{
  return syscall (SYS_kcmp, process.id, process.parent, KCMP_VM, 0, 0) == 0;
}

static guint64
subtree_bytes (GPid root, const GArray *processes, GHashTable *seen_inodes)
{
  guint64 bytes = private_bytes (root) + unseen_memfd_bytes (root, seen_inodes);

  for (guint i = 0; i < processes->len; i++)
    {
      Process process = g_array_index (processes, Process, i);

      if (process.parent == root && !borrows_memory (process))
        bytes += subtree_bytes (process.id, processes, seen_inodes);
    }
  return bytes;
}

guint64
msp_tree_memory_bytes (GPid root)
{
  g_autoptr (GArray) processes = list_processes ();
  g_autoptr (GHashTable) seen_inodes = g_hash_table_new (NULL, NULL);

  return subtree_bytes (root, processes, seen_inodes);
}
