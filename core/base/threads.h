#pragma once

#include <glib.h>

/* Runs @func on up to @count threads, this one among them, and waits for all. A thread that
 * cannot be had is no failure, so each must take its work from a common store. */
void msp_run_on_threads (GThreadFunc func, gpointer data, guint count);
