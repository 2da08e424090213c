/* Prints the rows of a query to stdout. */
#pragma once

#include "core/sql/sql.h"

/* An aligned table on a terminal, else CSV with a header row. Runs @query to its end. */
gboolean msp_print_query (MspQuery *query, GError **error);
