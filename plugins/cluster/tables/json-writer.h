/* Writes JSON on one line, spaced as MindStudio's own files are. */
#pragma once

#include <msprof/lib/text.h>

/* Start from `{ run }`. Inside an object each value needs a @key; elsewhere it is NULL. */
typedef struct {
  MspRun *run;
  MspBuffer buffer;
  bool needs_comma;
} JsonWriter;

/* @bracket is `{` or `[`, and `}` or `]`. */
void json_open (JsonWriter *self, const char *key, char bracket);
void json_close (JsonWriter *self, char bracket);

void json_put_text (JsonWriter *self, const char *key, const char *text);

/* @json is written as it is. */
void json_put_literal (JsonWriter *self, const char *key, const char *json);

/* @amount divided by ten to the power of @places, exactly; the model's null is null. */
void json_put_scaled (JsonWriter *self, const char *key, int64_t amount, int places);

/* To four places; NaN is null. */
void json_put_real (JsonWriter *self, const char *key, double value);
