/* A folder of profile files as one text, which a fuzzer can change without breaking checksums.
 *
 * A line `=== PATH` starts a file. `=== BOOK.xlsx/PART` starts a part of a workbook, and a file
 * whose name ends in `.db` or `.sqlite` is given as SQL, one statement a line, unless it
 * starts as a database does. */
#pragma once

#include "core/parse/slice.h"

void fuzz_folder_unpack (MspSlice input, const char *dir);
