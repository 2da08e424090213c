/* Puts the frames that a crashing worker sent into words. */
#pragma once

#include <glib.h>

/* @frames are texts of MSP_WIRE_STACK_FRAME. The result is like `parse (acme.c:12) < map
 * (acme.c:40)`, or NULL without frames. Those in @plugin_path are named by addr2line, where that is
 * installed and the plugin has symbols. */
char *msp_backtrace_describe (const GPtrArray *frames, const char *plugin_path);
