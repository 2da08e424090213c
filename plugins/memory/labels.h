/* Who allocated a block, and when in the step. Each label is NULL where it is not known. */
#pragma once

#include "study.h"

/* Fills in the study's operator names. */
void labels_number_operators (Study *study);

typedef const char *(*Labeller) (Study *study, const Block *block);

const char *operator_of (Study *study, const Block *block);
const char *source_of (Study *study, const Block *block);
const char *phase_of (Study *study, const Block *block);
/* Such as `Net_0/Layer_3/Linear_7`. */
const char *module_of (Study *study, const Block *block);
/* Such as `Net/Layer/Linear`, which joins the repeated layers. */
const char *module_class_of (Study *study, const Block *block);

/* That of the newest block at a point of the curve. */
const char *phase_at (Study *study, size_t point);
