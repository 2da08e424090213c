/* Every reader, and all that joins and derives from what they read. */
#include "core/readers/load.h"
#include "tests/fuzz/folder.h"
#include "tests/fuzz/targets.h"

void
fuzz_folder (MspSlice input)
{
  const char *inputs[] = { fuzz_scratch_dir (), NULL };
  MspLoadOptions options = msp_load_options_default ();
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_autoptr (GError) error = NULL;

  fuzz_folder_unpack (input, inputs[0]);
  options.jobs = 1;

  g_autoptr (MspModel) model = msp_load (inputs, NULL, &options, diagnostics, &error);

  g_assert_true ((model == NULL) == (error != NULL));
}
