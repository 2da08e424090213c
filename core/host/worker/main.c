/* msprof-worker: the only process that opens plugins, unless --in-process is given. */
#include "core/host/worker/containment.h"
#include "core/host/worker/link.h"
#include "core/host/worker/plugin-file.h"
#include "core/host/worker/session.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Call it before anything takes the number of a file that the host did not pass. */
static void
find_model_files (int files[MSP_MODEL_MAX_FILES])
{
  for (int i = 0; i < MSP_MODEL_MAX_FILES; i++)
    files[i] =
        fcntl (MSP_WORKER_FIRST_MODEL_FD + i, F_GETFD) >= 0 ? MSP_WORKER_FIRST_MODEL_FD + i : -1;
}

int
main (int argc, char **argv)
{
  int files[MSP_MODEL_MAX_FILES];

  find_model_files (files);
  if (argc < 4 || !msp_containment_start ((pid_t)g_ascii_strtoll (argv[1], NULL, 10)))
    {
      g_printerr ("msprof-worker runs plugins for msprof-host, which starts it.\n");
      return 2;
    }

  if (argv[2][0] != '\0')
    msp_session_serve (argv[3], argv[2], files, FALSE);
  else
    {
      msp_session_announce_start ();
      for (char **path = argv + 3; *path != NULL; path++)
        msp_link_send (MSP_MESSAGE_ANALYZERS,
                       msp_plugin_file_describe (msp_plugin_file_open (*path)));
    }
  _exit (EXIT_SUCCESS); /* without the plugin's destructors */
}
