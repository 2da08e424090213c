/* The `inspect` command: what the inputs hold. */
#include "core/cli/commands.h"
#include "core/cli/invocation.h"
#include "core/report/text.h"

#include <stdio.h>

MspExitStatus
msp_command_inspect (char **arguments, GError **error)
{
  static const MspCommandSyntax syntax = { "inspect", MSP_OPTIONS_INPUT };
  g_auto (MspOptions) options = { 0 };

  if (!msp_options_parse (&options, &syntax, arguments, error))
    return MSP_EXIT_FAILURE;
  if (options.is_answered)
    return MSP_EXIT_OK;

  g_autoptr (MspInvocation) invocation = msp_invocation_new (&options, error);
  g_autoptr (MspModel) model =
      invocation != NULL ? msp_invocation_load (invocation, MSP_ALL_TABLES, error) : NULL;

  if (model == NULL)
    return MSP_EXIT_FAILURE;
  msp_invocation_print_remarks (invocation, NULL);
  for (guint i = 0; i < msp_model_total_count (model); i++)
    {
      const MspProfile *profile = msp_model_profile (model, i);
      g_autofree char *source = msp_text_neutralize (profile->source);

      printf ("capture %d, %s: %s\n", profile->capture, profile->format, source);
      for (MspTableId table = 0; table < MSP_N_TABLES; table++)
        if (msp_block_row_count (msp_model_block (model, i), table) > 0)
          printf ("  %-20s %" G_GUINT64_FORMAT "\n", msp_table_schema (table)->name,
                  msp_block_row_count (msp_model_block (model, i), table));
    }
  return MSP_EXIT_OK;
}
