#include "tests/watch/fixtures.h"

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* These fork, so they come before GSubprocess starts a thread. */
  add_arrival_tests ();
  add_command_tests ();
  add_endurance_tests ();
  add_gloo_tests ();
  return g_test_run ();
}
