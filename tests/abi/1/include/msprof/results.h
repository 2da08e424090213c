/* What an analyzer hands to the host: findings, notes, tables, charts and exports.
 * The host copies all of it during the call, so stack buffers are fine. */
#ifndef MSPROF_RESULTS_H
#define MSPROF_RESULTS_H

#include <msprof/types.h>

typedef uint32_t MspSeverity;
enum {
  MSP_SEVERITY_INFO = 0,
  MSP_SEVERITY_LOW = 1,
  MSP_SEVERITY_MEDIUM = 2,
  MSP_SEVERITY_HIGH = 3,
};

enum {
  /* Its recoverable time is all that the job can win on its ranks, because other ranks are the
   * bottleneck from there. A finding that concerns only these ranks is held to it, and follows. */
  MSP_FINDING_BOUNDS_RANKS = 1 << 0,
};

/* Findings of one analyzer with equal @id and @subject fold into one: the ranks and steps are
 * joined, the gravest severity holds, and the rest comes from the one with the most recoverable
 * time.
 *
 * The texts are the catalogue's `<id>.<variant>.title` and `.remedy`, else `<id>.title` and
 * `.remedy`, else @title and @remedy. `{name}` in them stands for that piece of evidence. */
typedef struct {
  uint32_t struct_size;
  MspSeverity severity;
  const char *id;      /* `<analyzer>.<rule>`; appears in reports, so it is never renamed */
  const char *subject; /* keeps findings of one id apart, such as a kernel type */
  const char *variant;
  MspCell recoverable_us; /* an upper bound for one step; null if unknown */
  const MspField *evidence;
  uint32_t n_evidence;
  const int32_t *ranks; /* in map, none means the profile's rank */
  uint32_t n_ranks;
  const int32_t *steps;
  uint32_t n_steps;
  const char *table; /* the analyzer's report table that holds the details */
  const char *title;
  const char *remedy;
  uint32_t flags;
  uint32_t reserved;
} MspFinding;

typedef uint32_t MspNoteLevel;
enum {
  MSP_NOTE_INFO = 0,
  MSP_NOTE_WARNING = 1,
  MSP_NOTE_MISSING_DATA = 2, /* an analysis did not run; the text says what to collect */
  MSP_NOTE_FAILURE = 3,      /* a part of the analysis failed: a warning, and exit status 4 */
};

/* A line among the report's diagnostics. Its text is the catalogue's `diagnostic.<code>`, else
 * @message. Notes that differ only in their rank fold into one. */
typedef struct {
  uint32_t struct_size;
  MspNoteLevel level;
  const char *code;
  const MspField *fields;
  uint32_t n_fields;
  const char *message;
} MspNote;

/* How an export shows a column's numbers. */
typedef uint32_t MspColumnStyle;
enum {
  MSP_STYLE_PLAIN = 0,
  MSP_STYLE_PERCENT = 1,
  MSP_STYLE_RATIO = 2,   /* above 1 is marked as worse */
  MSP_STYLE_NUMERIC = 3, /* a database declares the column NUMERIC */
};

typedef struct {
  const char *name;
  MspType type; /* MSP_TYPE_I64, _F64, _TEXT or _BOOL */
  const char *unit;
  const char *header;    /* the name in exports, where it differs; need not be unique */
  const char *group;     /* in a workbook, a title merged over neighbouring columns */
  const char *null_text; /* what CSV and workbooks show for null; infinity is `INF` */
  MspColumnStyle style;
  uint32_t reserved;
} MspColumnSpec;

enum {
  /* The table goes into the report. Those that map emits under one name are joined in profile
   * order. Without this flag a table serves only reduce, exports and dependent analyzers. */
  MSP_TABLE_IN_REPORT = 1 << 0,
  /* Without rows, a database export only removes the table that an earlier run left. */
  MSP_TABLE_OMIT_IF_EMPTY = 1 << 1,
};

typedef struct {
  uint32_t struct_size;
  uint32_t flags;
  const char *name;
  const MspColumnSpec *columns;
  uint32_t n_columns;
  uint32_t column_size; /* sizeof (MspColumnSpec), which may grow */
} MspTableSpec;

/* Each kind says which columns of MspChart it needs. Those in brackets are optional. */
typedef uint32_t MspChartKind;
enum {
  /* A bar for each @y, stacked from @values. [@group: one is shown, or the mean of all.] */
  MSP_CHART_BARS = 1,
  /* A cell for each @x and @y, shaded by the one value. [@group, as for bars.] */
  MSP_CHART_HEAT_MAP = 2,
  /* A line over @x for each of @values; the peak of the first is marked. [@group: one is shown.] */
  MSP_CHART_LINE = 3,
  /* A tree in depth-first order: @label, the depth in @y, and one value that includes the
   * children's. */
  MSP_CHART_ICICLE = 4,
  /* @label and two values, before and after. The first row is the whole, the others its parts. */
  MSP_CHART_WATERFALL = 5,
  /* Spans named @label that start at @x and last the one value, in the lane @y. [@group: lanes are
   * repeated for each.] */
  MSP_CHART_TIMELINE = 6,
};

enum {
  MSP_CHART_LOW_IS_BAD = 1 << 0, /* a heat map stresses its lowest values */
};

/* How to draw one of the analyzer's report tables. It is left out if that table is absent or
 * empty; naming a column that the table lacks fails the analyzer. Of charts with one id, the first
 * counts, so map may add one too.
 *
 * The texts are the catalogue's `chart.<id>.title` and `.caption`, else @title. */
typedef struct {
  uint32_t struct_size;
  MspChartKind kind;
  const char *id; /* `<analyzer>.<name>` */
  const char *table;
  const char *x;
  const char *y;
  const char *label;
  const char *group;
  const char *const *values; /* numeric columns of one unit; ends in NULL */
  /* Ids of findings, of any analyzer, that link to it; ends in NULL. Findings that name its table
   * do so anyway. */
  const char *const *findings;
  const char *title;
  uint32_t flags;
  uint32_t reserved;
} MspChart;

typedef uint32_t MspExportKind;
enum {
  MSP_EXPORT_BYTES = 1,
  MSP_EXPORT_CSV = 2,    /* one table */
  MSP_EXPORT_SQLITE = 3, /* replaces these tables, and keeps the others of an existing file */
  MSP_EXPORT_XLSX = 4,   /* a sheet for each table */
  /* A folder that keeps nothing of an earlier run. Add it before the files in it. */
  MSP_EXPORT_FRESH_FOLDER = 5,
  /* A copy of the input database @source in which these tables are replaced, and @script is then
   * run. A table's name there ends before its first `@`, so each copy can have its own rows. */
  MSP_EXPORT_DATABASE_COPY = 6,
};

/* A file that the host writes under the output folder, whole or not at all. */
typedef struct {
  uint32_t struct_size;
  MspExportKind kind;
  const char *path;          /* relative, without `..` */
  const char *const *tables; /* names of tables that this call emits; NULL-terminated */
  const void *bytes;
  uint64_t n_bytes;
  const char *source; /* a profile's metadata `database`; NULL starts from an empty database */
  /* SQL statements, or NULL. They can reach no other file and no view or trigger, and their work
   * is bounded by the file's size. Adding a column that is there already is no error. */
  const char *script;
} MspExport;

#endif
