/* An analyzer's findings as result tables, for the analyzers that depend on it. */
#pragma once

#include "core/base/catalogue.h"
#include "core/host/results.h"

/* The finding's "title" or "remedy" in the catalogue's language, with its evidence filled in. */
char *msp_finding_word (const MspFinding *finding, const char *part, const MspCatalogue *catalogue);

/* A full reference to a MSP_WIRE_TABLE if @name is MSP_FINDINGS_TABLE or MSP_EVIDENCE_TABLE, else
 * NULL. */
GVariant *msp_findings_table (const MspOutcome *outcome, const char *name,
                              const MspCatalogue *catalogue);
