/* Serves one analyzer's calls, in a worker process or on a thread of the host. */
#pragma once

#include "core/model/model.h"

/* Returns when the host has no more calls. Takes over @files, the model's descriptors. */
void msp_session_serve (const char *plugin_path, const char *analyzer_name,
                        const int files[MSP_MODEL_MAX_FILES], gboolean is_in_process);

/* Tells the host that the worker runs, and that memory from here on is the plugin's. */
void msp_session_announce_start (void);
