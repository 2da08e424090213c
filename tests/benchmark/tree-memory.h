/* The memory of a command, however many processes it has. */
#pragma once

#include <glib.h>

/* The private memory of @root and all its descendants, plus each memfd that they hold open, once.
 * Mapped files are left out: the kernel can drop those pages at any time. */
guint64 msp_tree_memory_bytes (GPid root);
