/* What the sources of files share during one walk. Private to this folder. */
#pragma once

#include "core/bundle/bundle.h"
#include "core/bundle/sniff.h"
#include "core/bundle/stamp.h"

typedef struct {
  const MspBundleOptions *options;
  const MspBundleVisitor *visitor;
  gpointer data;
  gint has_failed;

  GMutex lock; /* for all below, and for the counts that items point to */
  GError *error;
  guint64 done_bytes;
  guint64 total_bytes;
  gboolean is_total_unknown;
  guint64 unpacked_bytes;
  GHashTable *reported; /* so that the threads in one archive report it once */

  GCond has_changed;
  GQueue sources; /* with files left to claim */
  guint busy_count;
} MspWalk;

/* How far one file on disk has expanded, through all its layers. Reference counted. */
typedef struct {
  guint64 file_bytes; /* as last seen */
  guint64 packed_bytes;
  guint64 unpacked_bytes;
} MspMeter;

/* A file at any depth, before it is known to be a container or not. */
typedef struct {
  char *path;
  char *unpacked_path;
  MspMeter *meter;
  guint64 *entry_count; /* of its input */
  guint depth;          /* archives around it */
  int descriptor;       /* borrowed; -1 unless it can be read at any offset */
  gboolean is_input;
  gboolean is_on_disk;      /* these very bytes are the user's file or pipe */
  gboolean is_named;        /* others can open it by its path */
  gboolean is_in_stream;    /* the files after it wait until it has been read */
  gboolean is_awaited;      /* its files must all be visited before it is retired */
  gboolean is_cut_upstream; /* the layer around it has reported why it ends early */
  MspNesting nesting;
} MspItem;

MspItem msp_item_new (const char *path, guint64 *entry_count);
MspItem msp_item_copy (const MspItem *self);
/* The entry of the archive @self; @name is clean and starts with a slash. */
MspItem msp_item_enter (const MspItem *self, const char *name);
void msp_item_clear (MspItem *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspItem, msp_item_clear)

/* A folder or an archive. Any thread may call read (), and they share its files by claiming them.
 * Reference counted; it owns the descriptor of its item. */
typedef struct MspSource MspSource;
struct MspSource {
  MspItem item;
  MspPacking packing;
  GPtrArray *listing; /* its files, as paths or entry names; NULL if they only show while reading */
  GHashTable *passed_over; /* the members of the listing that are not to be read */
  MspStamp stamp;          /* of an archive that was listed before the walk began */
  gboolean is_announced;
  gint next_claim;
  GList *offer; /* its place among the walk's sources, or NULL */
  void (*read) (MspSource *self, MspWalk *walk);
};

MspSource *msp_source_new (const MspItem *item, void (*read) (MspSource *, MspWalk *));
void msp_source_unref (MspSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspSource, msp_source_unref)

/* The next file that no other thread has taken. */
static inline guint
msp_source_claim (MspSource *self)
{
  return (guint)g_atomic_int_add (&self->next_claim, 1);
}

/* Passes over repeated names, and archives that lie beside their unpacked folder. The listing's
 * members are shown after @prefix. */
void msp_source_weed (MspSource *self, MspWalk *walk, const char *prefix);

/* A folder with all below it, or a single file. */
MspSource *msp_folder_source_new (const MspItem *item, MspWalk *walk, GError **error);

/* NULL unless @item is a zip or tar that can be listed to its end. */
MspSource *msp_archive_source_new (const MspItem *item, MspPacking packing, MspWalk *walk);

/* Reads an archive from start to end, from the descriptor of @item if it is a 7z. Returns the
 * name of the last entry reached. */
char *msp_archive_read_through (MspWalk *walk, const MspItem *item, MspPacking packing,
                                MspFlow *flow);

/* Visits the file in @flow, or those inside it. Returns NULL if it is no archive, else the name
 * of the last entry reached. A failure of @flow itself is left to the caller to report. */
char *msp_unpack (MspWalk *walk, const MspItem *item, MspFlow *flow);

/* The same from a descriptor, which need not be seekable. */
void msp_unpack_descriptor (MspWalk *walk, const MspItem *item, int descriptor);

/* Lets other threads read @source, until it is withdrawn or has no files left. */
void msp_walk_offer (MspWalk *self, MspSource *source);
void msp_walk_withdraw (MspWalk *self, MspSource *source);
gboolean msp_walk_lacks_work (MspWalk *self);

/* A thread's body: reads the sources on offer until no thread can find more. */
gpointer msp_walk_work (gpointer walk);

static inline gboolean
msp_walk_has_failed (MspWalk *self)
{
  return g_atomic_int_get (&self->has_failed);
}

/* Takes @error over. The first failure is the walk's. */
void msp_walk_fail (MspWalk *self, GError *error);

gboolean msp_walk_wants (MspWalk *self, const char *path);
void msp_walk_retire (MspWalk *self, const char *path);
const char *msp_walk_get_passphrase (MspWalk *self, const char *path);

/* Counts bytes read from the user's file. */
void msp_walk_advance (MspWalk *self, const MspItem *item, guint64 size_bytes);

/* Adds to the expansion what takes as long as inflating @size_bytes, so that millions of empty
 * files or archives are a bomb too. */
#define MSP_INNER_ARCHIVE_BYTES ((guint64)64 << 10)
#define MSP_STREAMED_ENTRY_BYTES ((guint64)4 << 10)
void msp_walk_charge (MspWalk *self, const MspItem *item, guint64 size_bytes);

/* These fail the walk on a passed limit, and return FALSE once it has failed for any reason. */
gboolean msp_walk_count_unpacked (MspWalk *self, const MspItem *item, guint64 size_bytes,
                                  GError **error);
gboolean msp_walk_count_entries (MspWalk *self, const MspItem *item, guint64 count);
gboolean msp_walk_check_entries (MspWalk *self, const MspItem *item, guint64 count);
gboolean msp_walk_check_depth (MspWalk *self, const MspItem *item);

/* Reports an MSP_HARM at @offset of @item; @last_name is NULL unless that is an archive. */
void msp_walk_report (MspWalk *self, const MspItem *item, const GError *harm, guint64 offset,
                      const char *last_name);
void msp_walk_report_unreadable (MspWalk *self, const char *path, const char *cause);
void msp_walk_report_change (MspWalk *self, const MspItem *item);
void msp_walk_report_links (MspWalk *self, const MspItem *item, guint64 count);
