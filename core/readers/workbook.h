/* An xlsx file: each sheet is read as the table that its header shows it to be. */
#pragma once

#include "core/readers/reader.h"

extern const MspReader msp_workbook_reader;
