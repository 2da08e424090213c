/* What the terminal and the index page both say of a capture's entry. */
#pragma once

#include "core/base/catalogue.h"

#include <json-glib/json-glib.h>

/* The catalogue's `watch.<name>`, or that id if a broken installation lacks it. */
char *msp_watch_say (const MspCatalogue *catalogue, const char *name, const MspField *fields,
                     guint32 n_fields);

/* Such as "steps 3-8, ranks 0,1". May be empty. */
char *msp_watch_say_scope (const MspCatalogue *catalogue, JsonObject *entry);

/* Such as "31.035 ms, +7.3% against capture 2". */
char *msp_watch_say_step_time (const MspCatalogue *catalogue, JsonObject *entry);

/* Why its verdict is missing or may be incomplete; a sentence for each reason. */
GPtrArray *msp_watch_say_caveats (const MspCatalogue *catalogue, JsonObject *entry);

/* Such as "38.776 ms, high: The job waits ... (cluster.late-rank, rank 1)". */
char *msp_watch_say_finding (const MspCatalogue *catalogue, JsonObject *finding);

/* Its id and ranks. */
char *msp_watch_say_origin (const MspCatalogue *catalogue, JsonObject *finding);
