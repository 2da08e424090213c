#pragma once

#include <glib.h>

/* The machine's memory, or what a container or a batch system allows, if that is less. */
guint64 msp_machine_memory_bytes (void);

/* The lowest memory limit of the groups that @membership, a text as in /proc/self/cgroup, names
 * under @mount_dir, and of the groups above them. G_MAXUINT64 if there is none. */
guint64 msp_cgroup_limit_bytes (const char *membership, const char *mount_dir);
