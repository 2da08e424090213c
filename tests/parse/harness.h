/* Streams that split and fail on demand, and what a parser read as one line of text. */
#pragma once

#include "core/parse/csv.h"
#include "core/parse/json.h"

/* A literal that may hold NULs. */
#define BYTES(literal)                                                                             \
  {                                                                                                \
    literal, sizeof (literal) - 1                                                                  \
  }

/* Borrows @bytes. The first read gives at most @first_bytes and the others @later_bytes.
 * After the last byte comes a copy of @failure, unless that is NULL. */
GInputStream *test_stream_new (MspSlice bytes, gsize first_bytes, gsize later_bytes,
                               const GError *failure);
GInputStream *test_stream_new_whole (MspSlice bytes);

/* How many rounds a property test makes: @usual, a hundred times that with `-m thorough`, or an
 * eighth if MSPROF_EMULATED is set. */
int test_rounds (int usual);

/* @text in @encoding, for g_free (). */
MspSlice test_encode (const char *text, const char *encoding);

/* Compact JSON, with strings unescaped between `<` and `>`. */
void test_append_node (GString *out, MspJson *json, const MspJsonNode *node);

/* All top-level values, entering @levels of containers and taking what lies below, and then
 * ` !code*count@offset` for each diagnostic, or ` !!message` for a refusal. */
char *test_read_json (GInputStream *stream, guint levels, const MspLimits *limits);

/* Finishes @json, and turns @out into a text that ends in its diagnostics as above. */
char *test_finish_json (GString *out, MspJson *json);

/* A table with a `Name` column: `line:name=ns;` for each row, the time from `Time(us)`, and `?`
 * before the `;` if its cells may have shifted. Then diagnostics as above, with their lines. */
char *test_read_csv (GInputStream *stream, const MspLimits *limits);
