/* What process 0 asks of every process, itself included, in this order. Each request gets one
 * answer. All processes are the same build and trust each other; paths are bytes. */
#pragma once

#include "core/host/protocol.h"

typedef enum {
  MSP_REQUEST_FAILED, /* in place of an answer: an MspError, the host and the message, as `(iayay)`
                       */
  MSP_REQUEST_GREET,
  MSP_REQUEST_PLAN,
  MSP_REQUEST_LIST, /* this and the next for the inputs, then for the baseline */
  MSP_REQUEST_READ,
  MSP_REQUEST_SETTLE,
  MSP_REQUEST_MAP,
  MSP_REQUEST_CALLS, /* this and the next go to some processes, on demand */
  MSP_REQUEST_TABLES,
} MspRequest;

/* clang-format off */

/* The kind and the body. */
#define MSP_MPI_MESSAGE "(uv)"

/* Asked with msp_mpi_build (). Host name, whether it has a baseline. */
#define MSP_MPI_GREETING "(sb)"

/* Output folder, --ranks, --steps, patterns of extra files, each analyzer's name and version,
 * configuration as JSON, language, catalogue, and for each process the number on its machine. */
#define MSP_MPI_PLAN "(aymsmsasa(ss)ssa{ss}au)"

/* Asked with whether the baseline is meant. Each input and whether it can be opened; each unit's
 * key, size and the names of its `profiler_info_N.json`. */
#define MSP_MPI_LISTING "(a(ayb)a(staay))"

/* Tables, whether to skim, whether the verdicts settle --ranks, an MspVerdict for each unit. */
#define MSP_MPI_READ "(tbbay)"
/* Role, capture, rank, device, format, platform, source, damage count. */
#define MSP_MPI_PROFILE "(uiiisssu)"
/* Profile, its number in the process, its unit, block size, the MspSighting. */
#define MSP_MPI_FIND "(" MSP_MPI_PROFILE "uutay)"
/* Level, code, file, fields. */
#define MSP_MPI_DIAGNOSTIC "(usms" MSP_WIRE_FIELDS ")"
/* Finds, diagnostics, census, and the yield of each input that it had a share of. */
#define MSP_MPI_HARVEST "(a" MSP_MPI_FIND "a" MSP_MPI_DIAGNOSTIC "a(ayu)a(ayu))"

/* The profiles that have a role, in order: each with its process and its number there. */
#define MSP_MPI_ROSTER "a(" MSP_MPI_PROFILE "uu)"
/* The answer, with the outlines of its blocks: profile, offset, bytes. */
#define MSP_MPI_PARTS "a(utay)"

/* Analyzer, first profile, bytes wanted. Map is asked with only the last. */
#define MSP_MPI_CALLS_WANTED "(sut)"
/* The answer to both: analyzer, profile, and each event's MspMessageKind (0 for a fault) and body. */
#define MSP_MPI_CALLS "a(sua(uay))"
/* Id, detail, backtrace. */
#define MSP_MPI_FAULT "(s" MSP_WIRE_CELL "ms)"

/* Profile, tables, whether its texts too. The answer is MSP_MPI_PARTS. */
#define MSP_MPI_TABLES_WANTED "a(utb)"

/* clang-format on */

typedef enum {
  MSP_VERDICT_SKIP, /* another process reads the unit */
  MSP_VERDICT_READ,
  MSP_VERDICT_UNCHOSEN, /* it is this process's, but of a rank that --ranks leaves out */
} MspVerdict;
