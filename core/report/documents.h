/* The report as one file. These are MspWriteFunc, and @report is an MspReport. */
#pragma once

#include <glib.h>
#include <stdio.h>

void msp_write_json (FILE *stream, gconstpointer report);
void msp_write_html (FILE *stream, gconstpointer report);
void msp_write_markdown (FILE *stream, gconstpointer report);
