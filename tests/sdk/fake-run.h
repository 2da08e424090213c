/* The least of a host that the helper library needs: memory. */
#pragma once

#include <glib.h>
#include <msprof/sdk.h>

/* What was allocated through it is freed when the test ends. */
MspRun *fake_run_new (void);

/* The same sequence on every run. It is freed when the test ends. */
GRand *seeded_random_new (void);
