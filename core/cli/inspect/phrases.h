/* Parts of the survey's text. Each is short however many ranks there are. */
#pragma once

#include "core/cli/inspect/survey.h"

/* The catalogue's `inspect.<name>`, or that id if a broken installation lacks it. */
char *msp_phrase (const MspSurvey *survey, const char *name, const MspField *fields,
                  guint32 n_fields);

/* Likewise `inspect.<group>.<name>`, which has no fields; borrowed. */
const char *msp_phrase_word (const MspSurvey *survey, const char *group, const char *name);

/* Such as "ranks 0-3", or "2 profiles" if they have no ranks. */
char *msp_phrase_profiles (const MspSurvey *survey, const GPtrArray *profiles);

char *msp_phrase_time (const MspSurvey *survey, const MspCaptureSurvey *capture);

/* The ranks present and absent. */
char *msp_phrase_ranks (const MspSurvey *survey, const MspCaptureSurvey *capture);

char *msp_phrase_steps (const MspSurvey *survey, const GArray *steps);

/* The folder or file that holds all of the capture's profiles. */
char *msp_phrase_source (const MspCaptureSurvey *capture);

/* The capture's "format", "steps" or a value of `metadata`, with the ranks of each value if they
 * differ. NULL if no profile has one. */
char *msp_phrase_fact (const MspSurvey *survey, const MspCaptureSurvey *capture, const char *name);

char *msp_phrase_damage (const MspSurvey *survey);
