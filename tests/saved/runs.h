/* Short ways to run the host and to judge what it says. */
#pragma once

#include "tests/support/run.h"
#include "tests/support/support.h"

#include <string.h>

/* Runs a command line as it is, adding no `-o`. */
#define RUN(...)                                                                                   \
  msp_test_run_command ((const char *const[]){ msp_test_program (), __VA_ARGS__, NULL }, NULL)

#define assert_has(text, part)                                                                     \
  g_assert_cmpstr (strstr (text, part) != NULL ? (part) : (text), ==, part)

static inline void
assert_answer (const char *input, const char *query, const char *expected)
{
  g_autoptr (MspTestRun) run = RUN ("sql", input, "-e", query);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (run->out, ==, expected);
}
