/* index.json and index.html, which are made from the state alone. */
#pragma once

#include "core/base/catalogue.h"
#include "core/live/watch/state.h"

#include <stdio.h>

typedef struct {
  MspWatchState *state;
  const MspCatalogue *catalogue;
  const char *dir;          /* the watched one */
  const GPtrArray *waiting; /* MspPiece */
  gboolean links_pages;     /* the reports include report.html */
} MspIndex;

/* Replaces each file whole. The caller holds the folder's lock. Fails with MSP_ERROR_OUTPUT. */
gboolean msp_index_write (const MspIndex *index, const char *output_dir, GError **error);

void msp_index_write_page (FILE *stream, const MspIndex *index);

/* An SVG of the step times of @entries (JsonObject, oldest first); nothing if none has one. */
void msp_index_write_trend (FILE *stream, const MspIndex *index, const GPtrArray *entries);

/* Writes @text as HTML text or as an attribute's value. */
void msp_index_put_text (FILE *stream, const char *text);

/* Opens an `a` element that leads to the entry's report, if it has one. */
void msp_index_open_link (FILE *stream, const MspIndex *index, JsonObject *entry);
