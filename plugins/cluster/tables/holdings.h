/* Which ranks have the data that msprof-analyze's files are made of. */
#pragma once

#include "usage.h"

typedef struct {
  bool has_steps;
  bool has_times;
  bool has_links;
} Holdings;

/* Says which ranks lack what is @wanted. False if no rank has any of it. */
bool check_holdings (const Usage *usage, Holdings wanted);
