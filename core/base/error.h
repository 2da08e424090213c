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

/* Ends the message of an error that will end the program with ` [@code]`, unless it has a code
 * already. The code's meaning is the catalogue's `error.<code>`. @error may be NULL. */
void msp_error_add_code (GError **error, const char *code);

/* The same with the code of its kind, for an error that was given none of its own. */
void msp_error_ensure_code (GError **error);
