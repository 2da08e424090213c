#include "sdk/monitor/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[1024];

MspmonStatus
mspmon_fail (MspmonStatus status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  vsnprintf (message, sizeof message, format, arguments);
  va_end (arguments);
  return status;
}

const char *
mspmon_error (void)
{
  return message;
}
