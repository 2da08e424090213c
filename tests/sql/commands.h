/* What the tests of the two commands share. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <string.h>

#define RUN(...)                                                                                   \
  msp_test_run_command ((const char *const[]){ msp_test_program (), __VA_ARGS__, NULL }, NULL)

#define assert_has(text, part) g_assert_true (shows_part (text, part, TRUE))
#define assert_lacks(text, part) g_assert_true (shows_part (text, part, FALSE))

static inline gboolean
shows_part (const char *text, const char *part, gboolean is_expected)
{
  gboolean is_as_expected = (strstr (text, part) != NULL) == is_expected;

  if (!is_as_expected)
    g_printerr ("looking for \"%s\" in:\n%s\n", part, text);
  return is_as_expected;
}

/* Adds a simulated job to @folder, and returns that. */
static inline const char *
write_job (MspSampleOptions options, MspSampleFormat format, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSample) sample = msp_sample_new (&options, &error);

  g_assert_no_error (error);
  msp_sample_write (sample, format, folder, &error);
  g_assert_no_error (error);
  return folder;
}

static inline const char *
write_healthy_job (void)
{
  return write_job (msp_sample_defaults (), MSP_SAMPLE_TEXT, msp_test_scratch_dir ());
}
