/* Apart from temp-file.c, which workers link: an error's text would bring json-glib with it. */
#include "core/base/error-text.h"
#include "core/base/temp-file.h"

gboolean
msp_temp_fail (const char *cause, GError **error)
{
  msp_error_say (
      error, MSP_ERROR_OUTPUT, "fatal.no-temp-space",
      MSP_FIELDS ({ "path", msp_text (msp_temp_dir ()) }, { "cause", msp_text (cause) }));
  return FALSE;
}
