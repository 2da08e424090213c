/* The output folder. Files are written without names, or under hidden ones, and get their own
 * together at the end. So a failure or a signal leaves an earlier report as it was. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct MspOutput MspOutput;

/* Touches no file yet. From now on a closed pipe is a write error rather than the end of the
 * process, so that it cannot cost the files. Fails with MSP_ERROR_USAGE if @dir lies in one of
 * @inputs (NULL-terminated), and with MSP_ERROR_OUTPUT if it plainly cannot be written. */
MspOutput *msp_output_new (const char *dir, const char *const *inputs, GError **error);

/* Removes whatever was not committed. */
void msp_output_free (MspOutput *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspOutput, msp_output_free)

/* A file on its way. Owned by the output. */
typedef struct {
  char *path;
  char *temporary_path; /* by which this process can open it; no other file may go beside it */
  int descriptor;       /* -1 unless it has no name */
  gboolean is_fresh;    /* in a renewed folder, so what is at @path now counts for nothing */
} MspStagedFile;

/* Makes an empty temporary file that will become @relative_path. Fails with MSP_ERROR_OUTPUT if
 * that leads out of the folder or into an input, or is already staged. */
const MspStagedFile *msp_output_stage (MspOutput *self, const char *relative_path, GError **error);

/* NULL if @relative_path is not staged. */
const MspStagedFile *msp_output_find (const MspOutput *self, const char *relative_path);

/* Stages a file and fills it; write errors are noticed here, so @write need not check. */
typedef void (*MspWriteFunc) (FILE *stream, gconstpointer data);
gboolean msp_output_write (MspOutput *self, const char *relative_path, MspWriteFunc write,
                           gconstpointer data, GError **error);

/* Has the commit remove all from this folder that is not staged. Fails with MSP_ERROR_OUTPUT if the
 * folder is a link or holds an input. */
gboolean msp_output_renew_dir (MspOutput *self, const char *relative_path, GError **error);

/* Has the commit remove this file of an earlier run, unless it is staged or part of an input. */
void msp_output_retire (MspOutput *self, const char *relative_path);

/* The path of a file that is in the folder now. Other runs cannot commit until this one has, so
 * what is read there stays true. NULL with MSP_ERROR_OUTPUT if the folder cannot be made. */
char *msp_output_hold (MspOutput *self, const char *relative_path, GError **error);

gboolean msp_output_commit (MspOutput *self, GError **error);

/* Sets an MSP_ERROR_OUTPUT that names @path, and returns FALSE. */
gboolean msp_output_fail (const char *path, const char *cause, GError **error);
