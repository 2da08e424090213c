/* Pipeline stages that have more to compute than the others. */
#pragma once

#include "trial.h"

/* Emits the table `stages`, and the finding if their gap costs anything. */
void stages_try (Trial *trial);
