/* All that is being followed: files, pipes and the clients of sockets. */
#pragma once

#include "core/live/monitor/feed.h"

typedef struct MspSources MspSources;

/* Each of @names is a path, `-` or `unix:PATH`. Unless @follows, files end where they end now.
 * Borrows @inlet. Fails with MSP_ERROR_INPUT. */
MspSources *msp_sources_open (const char *const *names, gboolean follows, MspInlet *inlet,
                              GError **error);
void msp_sources_free (MspSources *self);

/* Reads a piece of the feed that is furthest behind, which keeps a backlog of many ranks in step.
 * FALSE if none had anything within @wait_ms. */
gboolean msp_sources_read (MspSources *self, int wait_ms);

/* The time that the job has reached by every feed; 0 while that is unknown. */
gint64 msp_sources_now_ns (const MspSources *self);

/* Whether nothing more can come. */
gboolean msp_sources_have_ended (const MspSources *self);

guint msp_sources_client_count (const MspSources *self);

/* Reads what has been written so far, unless that is a long backlog, and the files' last lines. */
void msp_sources_finish (MspSources *self);
