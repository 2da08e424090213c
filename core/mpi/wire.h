/* Values as requests.h spells them. What is returned as a GVariant is floating. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/model/model.h"
#include "core/mpi/requests.h"

/* Tells apart the builds that cannot exchange blocks. */
char *msp_mpi_build (void);

/* @body may be floating. */
GBytes *msp_mpi_pack (MspRequest kind, GVariant *body);
/* Returns a full reference to the body. */
GVariant *msp_mpi_unpack (GBytes *message, MspRequest *kind);

/* A copy of the bytes, as `ay`. */
GVariant *msp_mpi_bytes (const void *data, gsize size_bytes);

GVariant *msp_mpi_profile (const MspProfile *profile);
/* Its texts point into @value. */
MspProfile msp_mpi_read_profile (GVariant *value);

GVariant *msp_mpi_diagnostics (MspDiagnostics *diagnostics);
/* Adds one of them, with @file in place of its own. */
void msp_mpi_add_diagnostic (MspDiagnostics *diagnostics, GVariant *value, const char *file);

/* The value in @table of @path or of the nearest folder above it; NULL if there is none. */
gpointer msp_mpi_lookup_path (GHashTable *table, const char *path);
