/* The host's error domain. The code decides the exit status. */
#pragma once

#include <glib.h>

#define MSP_ERROR (msp_error_quark ())

typedef enum {
  MSP_ERROR_USAGE,  /* the command line or the configuration is wrong */
  MSP_ERROR_INPUT,  /* an input is missing, unreadable or not a profile */
  MSP_ERROR_LIMIT,  /* an input passes a stated limit; nothing more is read */
  MSP_ERROR_OUTPUT, /* something could not be written */
  MSP_ERROR_PLUGIN, /* a plugin could not be loaded, or its worker failed */
} MspError;

GQuark msp_error_quark (void);
