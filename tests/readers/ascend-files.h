/* Small Ascend files for tests, spelt as string literals. Times are in microseconds. */
#pragma once

#include "tests/readers/shorthand.h"

#define SUMMARY_HEADER                                                                             \
  "Device_id,Task ID,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)\n"
#define TOTALS_HEADER "Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)\n"

#define PROCESS(pid, name, label)                                                                  \
  "{'ph':'M','name':'process_name','pid':" pid ",'args':{'name':'" name "'}},"                     \
  "{'ph':'M','name':'process_labels','pid':" pid ",'args':{'labels':'" label "'}}"
#define SLICE(pid, tid, name, start, dur, rest)                                                    \
  "{'ph':'X','name':'" name "','pid':" pid ",'tid':" tid ",'ts':'" start "','dur':" dur "," rest "}"
#define TASK(pid, name, start, dur, type)                                                          \
  SLICE (pid, "2", name, start, dur, "'args':{'Task Type':'" type "'}")
#define FLOW(phase, category, id, pid, tid, time)                                                  \
  "{'ph':'" phase "','cat':'" category "','id':'" id "','pid':" pid ",'tid':" tid ",'ts':'" time   \
  "'}"
