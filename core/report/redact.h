/* Redacts all that was read, before any analyzer, query or writer sees it. So no output needs to
 * know of redaction, not even the bytes that a plugin exports. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/model/model.h"
#include "core/report/redactor.h"

/* A frozen copy of @model, which should have its metadata. */
MspModel *msp_redact_model (MspRedactor *redactor, const MspModel *model,
                            guint64 memory_budget_bytes, GError **error);

MspDiagnostics *msp_redact_diagnostics (MspRedactor *redactor, MspDiagnostics *diagnostics);
