/* Keeps the messages that hold results out of a process's own memory once they pass an allowance.
 * The later ones lie in a mapped temporary file, whose pages the kernel can take back. */
#pragma once

#include <glib.h>

typedef struct MspSpill MspSpill;

MspSpill *msp_spill_new (guint64 allowance_bytes);
void msp_spill_free (MspSpill *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSpill, msp_spill_free)

/* A full reference to @message or to an equal value, which may outlive @self. If the disk takes
 * no more, messages stay in memory: the run is worth more than the budget. */
GVariant *msp_spill_keep (MspSpill *self, GVariant *message);
