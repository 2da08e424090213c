/* Text that Windows saved in a code page, which nothing in the file announces. */
#pragma once

#include "core/parse/slice.h"

/* What the pieces of one file have shown so far. Starts as zeros. */
typedef struct {
  gboolean is_utf8; /* bytes that are not UTF-8 are damage, and left as they are */
  gboolean is_chinese;
  const char *lacking; /* the code page of the last piece, if this system cannot convert it */
} MspCodePage;

/* Returns the name of the code page that @text is in, with the text as UTF-8 in @decoded;
 * or NULL if it is to be taken as it is. */
const char *msp_code_page_decode (MspCodePage *self, MspSlice text, GString *decoded);
