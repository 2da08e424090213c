/* The dynamic symbols of a shared module, read from the file without running any of it. */
#pragma once

#include <glib.h>

typedef struct {
  GPtrArray *exported; /* defined and visible; not weak ones, which C++ cannot always hide */
  GPtrArray *imported;
  GPtrArray *libraries; /* those that it names as needed */
} MspSymbols;

/* FALSE if the file has no readable symbol table. @self must be cleared in any case. */
gboolean msp_symbols_read (MspSymbols *self, const char *path);
void msp_symbols_clear (MspSymbols *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspSymbols, msp_symbols_clear)
