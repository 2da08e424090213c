/* Strings. Case is ignored for ASCII letters only, whatever the locale. */
#ifndef MSPROF_LIB_TEXT_H
#define MSPROF_LIB_TEXT_H

#include <msprof/plugin.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The result lives until map or reduce returns. */
char *msp_format (MspRun *run, const char *format, ...) __attribute__ ((format (printf, 2, 3)));

/* A growing string; start from `{ 0 }`. @text is NULL until something is appended. */
typedef struct {
  char *text;
  size_t length;
  size_t capacity;
} MspBuffer;

void msp_append (MspRun *run, MspBuffer *buffer, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

/* Appends @item, after @separator unless it is the first. */
void msp_append_item (MspRun *run, MspBuffer *buffer, const char *separator, const char *item);

bool msp_equals (const char *a, const char *b); /* NULL equals only NULL */
bool msp_starts_with (const char *text, const char *prefix);
bool msp_equals_nocase (const char *a, const char *b);
bool msp_starts_with_nocase (const char *text, const char *prefix);
bool msp_contains_nocase (const char *text, const char *part);

/* The id of @text, or MSP_NULL_TEXT. It scans the pool: call it once, then compare ids. */
MspTextId msp_find_text (const MspStrings *strings, const char *text);

#ifdef __cplusplus
}
#endif

#endif
