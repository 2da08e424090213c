/* Text output. printf would follow the locale, round nanoseconds through a double, and take most of
 * the running time. */
#pragma once

#include <glib.h>

/* Appends @format with these conversions:
 *   %s  string                        %d  int
 *   %j  string, quoted for JSON       %l  int64_t
 *   %%  a percent sign                %u  uint64_t
 *   %t  int64_t nanoseconds as us     %f  double, not negative, to six decimals
 *   %m  int64_t nanoseconds as ms
 * In %j a line break becomes the profiler's list separator, ";\r\n". */
void put (GString *out, const char *format, ...);

/* Appends ", " unless @out has just opened an array or object. */
void put_comma (GString *out);

/* Appends @item @count times, with @separator between. */
void put_repeated (GString *out, const char *item, const char *separator, int count);
