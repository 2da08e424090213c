/* Makes a text from anywhere fit for JSON and XML. */
#pragma once

#include <stddef.h>

/* Copies as many whole characters as fit in @size bytes with the NUL, and returns their length.
 * Each byte that is not part of valid UTF-8 becomes '?'. NULL is copied as "". */
size_t mspmon_utf8_copy (char *copy, size_t size, const char *text);
