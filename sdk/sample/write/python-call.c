#include "sdk/sample/write/files.h"

void
write_python_call (const HostEvent *event, int id, GString *out)
{
  if (event->kind == HOST_MODULE)
    put (out, "\"nn.Module: %s_%d\"", event->name, event->number);
  else
    put (out, "%j", event->name);
  put (out, ", \"args\": {\"Python id\": %d", id);
  if (event->related != NO_EVENT)
    put (out, ", \"Python parent id\": %d", event_id (event->related));
  if (event->kind == HOST_MODULE)
    put (out, ", \"Python module id\": %d", event->number);
  put (out, "}");
}
