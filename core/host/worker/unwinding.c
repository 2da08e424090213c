/* backtrace () loads libgcc on first use, which a process with a spoilt heap cannot do. */
#include "core/host/worker/unwinding.h"

#include "core/host/worker/link.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

typedef struct {
  const void *own_base;
  gboolean is_past_handler;
  int sent_count;
} Walk;

/* Each frame goes by itself, since a broken stack may crash the walk. */
static _Unwind_Reason_Code
send_frame (struct _Unwind_Context *context, void *data)
{
  Walk *walk = data;
  int is_interrupted = 0;
  _Unwind_Ptr address = _Unwind_GetIPInfo (context, &is_interrupted);
  struct link_map *module = NULL;
  char line[PATH_MAX + 256];
  Dl_info place;

  walk->is_past_handler |= is_interrupted;
  /* A return address may already lie on the next line. */
  address -= !is_interrupted;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers. */
  if (!walk->is_past_handler
      || !dladdr1 ((void *)address, &place, (void **)&module, RTLD_DL_LINKMAP))
    return _URC_NO_REASON;
  if (place.dli_fbase == walk->own_base)
    return _URC_NO_REASON;
  (void)snprintf (line, sizeof line, "%#zx\t%.200s\t%s", (size_t)(address - module->l_addr),
                  place.dli_sname != NULL ? place.dli_sname : "", place.dli_fname);
  msp_link_send_bytes (MSP_MESSAGE_STACK_FRAME, line, strlen (line) + 1);
  return ++walk->sent_count < MSP_MAX_STACK_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void
msp_unwinding_send_frames (void)
{
  static const char anchor = 0;
  Dl_info own;

  if (dladdr (&anchor, &own))
    _Unwind_Backtrace (send_frame, &(Walk){ own.dli_fbase });
}
