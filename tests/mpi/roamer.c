/* Analyzers that show where their calls run and what they can reach. */
#include <msprof/plugin.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Standard streams, the host's socket and the model's files come before. */
#define FIRST_STRAY_FD 6
#define END_STRAY_FD 256

static void
add_pair (MspRun *run, const char *name, int64_t first, int64_t second)
{
  static const MspColumnSpec columns[] = { { "first", MSP_TYPE_I64 }, { "second", MSP_TYPE_I64 } };
  const MspTableSpec spec = { sizeof spec, MSP_TABLE_IN_REPORT,      name,
                              columns,     MSP_N_ELEMENTS (columns), sizeof columns[0] };
  const MspCell cells[] = { msp_int (first), msp_int (second) };

  run->host->add_row (run->host->add_table (run, &spec), cells, MSP_N_ELEMENTS (cells));
}

static int64_t
sum_column (MspRun *run, const MspTable *table, const char *name)
{
  MspColumn column = { sizeof column };
  int64_t sum = 0;

  run->host->column (table, name, &column);
  for (uint64_t row = 0; row < run->host->row_count (table); row++)
    sum += ((const int64_t *)column.values)[row];
  return sum;
}

static MspStatus
opener_map (MspRun *run, const MspProfile *profile)
{
  uint32_t count = run->host->profile_count (run);

  add_pair (run, "seats", profile->index, run->host->profile (run, count - 1)->rank);
  return MSP_OK;
}

/* It opens the last profile, and that of rank 2 through SQL. */
static MspStatus
opener_reduce (MspRun *run)
{
  const MspHost *host = run->host;
  const MspProfile *last = host->profile (run, host->profile_count (run) - 1);
  const MspQuerySpec query = { .struct_size = sizeof query,
                               .text = "SELECT dur_ns FROM kernels WHERE rank = 2" };

  add_pair (run, "sums", sum_column (run, host->model_table (run, last, "kernels"), "dur_ns"),
            sum_column (run, host->query (run, &query)->table, "dur_ns"));
  return MSP_OK;
}

static MspStatus
snoop_map (MspRun *run, const MspProfile *profile)
{
  int64_t n_strays = 0;

  for (int fd = FIRST_STRAY_FD; fd < END_STRAY_FD; fd++)
    n_strays += fcntl (fd, F_GETFD) >= 0;
  for (char **item = environ; *item != NULL; item++)
    n_strays += strncmp (*item, "OMPI_", 5) == 0 || strncmp (*item, "PMI", 3) == 0;
  add_pair (run, "strays", n_strays, profile->rank);
  return MSP_OK;
}

static MspStatus
locator_map (MspRun *run, const MspProfile *profile)
{
  add_pair (run, "hosts", getppid (), profile->rank);
  return MSP_OK;
}

static MspStatus
crasher_map (MspRun *run, const MspProfile *profile)
{
  (void)run;
  if (profile->rank > 0)
    (void)raise (SIGFPE);
  return MSP_OK;
}

/* For rank 1, its host dies as a machine would, while the worker goes on for ever. */
static MspStatus
saboteur_map (MspRun *run, const MspProfile *profile)
{
  FILE *file = profile->rank == 1 ? fopen ("worker.pid", "we") : NULL;

  (void)run;
  if (file == NULL)
    return MSP_OK;
  fprintf (file, "%d", (int)getpid ());
  fclose (file);
  kill (getppid (), SIGKILL);
  for (;;)
    pause ();
}

#define ANALYZER(...)                                                                              \
  &(const MspAnalyzer) { .struct_size = sizeof (MspAnalyzer), .version = "1", __VA_ARGS__ }

static const char *const tables[] = { "kernels", NULL };

const MspPlugin msp_plugin = { sizeof (MspPlugin), 1,
                               (const MspAnalyzer *const[]){
                                   ANALYZER (.name = "opener", .needed_tables = tables,
                                             .map = opener_map, .reduce = opener_reduce),
                                   ANALYZER (.name = "snoop", .map = snoop_map),
                                   ANALYZER (.name = "locator", .map = locator_map),
                                   ANALYZER (.name = "crasher", .map = crasher_map),
                                   ANALYZER (.name = "saboteur", .map = saboteur_map), NULL } };
