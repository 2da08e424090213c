/* The report as one file. These are MspWriteFunc, and @data is an MspReport. */
#pragma once

#include <glib.h>
#include <stdio.h>

void msp_write_json (FILE *stream, gconstpointer data);
void msp_write_html (FILE *stream, gconstpointer data);
void msp_write_markdown (FILE *stream, gconstpointer data);
