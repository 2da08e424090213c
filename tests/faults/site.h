/* The inputs and folders around a run, and what must be true of them after a fault. */
#pragma once

#include "sdk/sample/sample.h"
#include "tests/faults/victim.h"

/* A command that writes files. In its line, IN is the input, and OUT the output folder. */
typedef struct {
  const char *name;
  const char *line;
  MspSampleFormat format;
} Writer;

/* One for each way to write a format, each kind of export and command. */
extern const Writer writers[];
extern const gsize n_writers;
extern const Writer all_formats;

typedef struct {
  const Writer *writer;
  char *earlier_input;
  char *input;
  char *input_listing;
  char *home; /* holds only the output folder */
  char *out;
  char *temp;
  char *earlier_out;   /* a run on the earlier input, which each trial finds in its folder */
  char *earlier_files; /* listings */
  char *new_files;
} Site;

/* Runs @writer on both inputs, and counts the calls of @kind in the second run. */
Site *site_new (const Writer *writer, ShimKind kind, int *call_count);
void site_free (Site *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Site, site_free)

/* Puts the earlier files back. */
void site_reset (const Site *self);

/* The trap watches the output unless it says otherwise. @input may be NULL. */
Victim *site_start (const Site *self, const char *input, Trap trap);

/* Fails the test unless the output is @files, the input is as it was and no temporary file is
 * left. */
void site_assert (const Site *self, const char *files);

/* Each path below @dir, hidden or not, with the checksum of each file. */
char *list_tree (const char *dir);

/* Writes a small job of two ranks, as a zip if @path ends so. */
void write_job (const char *path, MspSampleFormat format, guint64 seed);

/* Of the calls 1 to @count: the middle and the last, or all under `-m thorough`. */
gboolean is_call_tried (int at, int count);

void assert_says (const Victim *victim, const char *text);
void assert_one_line (const Victim *victim);

/* Adds a test for each writer, which it gets as its data. */
void add_for_each (const char *path, const Writer *list, gsize count, GTestDataFunc test);
