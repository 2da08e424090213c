#include "core/base/error.h"

GQuark
msp_error_quark (void)
{
  return g_quark_from_static_string ("msp-error");
}
