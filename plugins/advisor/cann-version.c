#include "cann-version.h"

#include <ctype.h>
#include <stdlib.h>

/* Within one major.minor, test builds and candidates come before the numbered releases. */
enum {
  MAJOR,
  MINOR,
  IS_FINAL,
  SERIAL,
  N_FIELDS
};

typedef struct {
  long fields[N_FIELDS];
} Release;

static long
take_number (const char **text)
{
  char *end = NULL;

  while (**text != '\0' && !isdigit ((unsigned char)**text))
    (*text)++;

  long number = strtol (*text, &end, 10);
  *text = end;
  return number;
}

static Release
parse_release (const char *text)
{
  Release release = { 0 };

  release.fields[MAJOR] = take_number (&text);
  release.fields[MINOR] = take_number (&text);
  release.fields[IS_FINAL] = text[0] != '.' || isdigit ((unsigned char)text[1]);
  release.fields[SERIAL] = take_number (&text);
  return release;
}

int
cann_version_compare (const char *a, const char *b)
{
  Release left = parse_release (a);
  Release right = parse_release (b);

  for (int i = 0; i < N_FIELDS; i++)
    if (left.fields[i] != right.fields[i])
      return MSP_COMPARE (left.fields[i], right.fields[i]);
  return 0;
}

const char *
cann_version_of (const Study *study)
{
  const char *candidates[] = {
    msp_text_at (study->settings, "cann_version"),
    msp_metadata (study->run, study->profile, "cann_version"),
    msp_text_at (study->settings, "assumed_cann_version"),
  };

  /* torch_npu writes "not known" where it could not tell. */
  for (size_t i = 0; i < MSP_N_ELEMENTS (candidates); i++)
    if (candidates[i] != NULL && parse_release (candidates[i]).fields[MAJOR] > 0)
      return candidates[i];
  return "";
}
