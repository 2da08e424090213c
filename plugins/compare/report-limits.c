/* What the reader must know before trusting the comparison. */
#include "report.h"

static void
append_if_different (MspRun *run, MspBuffer *list, const char *name, const char *base,
                     const char *target)
{
  if (base != NULL && target != NULL && !msp_equals (base, target))
    msp_append_item (run, list, "; ", msp_format (run, "%s: %s → %s", name, base, target));
}

static const char *
list_differing_settings (MspRun *run, const MspProfile *base, const MspProfile *target)
{
  const MspValue *names = msp_value_at (msp_settings (run), "watched-metadata");
  MspMetadataView metadata = msp_view_metadata (run, base);
  MspBuffer list = { 0 };

  append_if_different (run, &list, "platform", base->platform, target->platform);
  for (int32_t i = 0; i < metadata.count; i++)
    {
      const char *name = msp_string (metadata.strings, metadata.name[i]);

      if (msp_matches_any (names, name, msp_equals))
        append_if_different (run, &list, name, msp_string (metadata.strings, metadata.value[i]),
                             msp_metadata (run, target, name));
    }
  return list.text;
}

static void
report_settings (MspRun *run, const Sides *sides)
{
  for (size_t i = 0; i < sides->pairs.count; i++)
    {
      const MspProfile *base = sides->pairs.items[i].sides[BASE].summary->profile;
      const MspProfile *target = sides->pairs.items[i].sides[NEW].summary->profile;
      const char *settings = list_differing_settings (run, base, target);

      if (settings != NULL)
        msp_add_finding (run,
                         (MspFinding){ .id = "compare.settings-differ",
                                       .subject = settings,
                                       .ranks = &target->rank,
                                       .n_ranks = target->rank != MSP_NULL_I32 },
                         MSP_FIELDS ({ "settings", msp_text (settings) }));
    }
}

static void
report_missing_kernels (const Figures *figures)
{
  MspRun *run = figures->run;
  size_t pair_count = figures->sides->pairs.count;
  size_t covered_count = figures->profile_count[SECTION_KERNEL_NAMES][NEW];

  if (!both_record (figures, SECTION_KERNEL_NAMES))
    {
      msp_add_note (run, MSP_NOTE_MISSING_DATA, "compare.no-kernels", NULL, 0);
      return;
    }
  if (covered_count < pair_count)
    msp_add_note (run, MSP_NOTE_WARNING, "compare.some-kernels",
                  MSP_FIELDS ({ "covered", msp_int ((int64_t)covered_count) },
                              { "pairs", msp_int ((int64_t)pair_count) }));

  const Member *first = figures->sides->pairs.items[0].sides;
  if (!both_record (figures, SECTION_KERNEL_TYPES)
      && msp_equals (first[BASE].summary->profile->platform, "ascend")
      && msp_equals (first[NEW].summary->profile->platform, "ascend"))
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "compare.no-kernel-types", NULL, 0);
}

void
report_limits (const Figures *figures)
{
  const size_t *unpaired = figures->sides->unpaired_count;

  report_settings (figures->run, figures->sides);
  report_missing_kernels (figures);
  if (unpaired[BASE] + unpaired[NEW] > 0)
    msp_add_note (figures->run, MSP_NOTE_WARNING, "compare.unpaired-ranks",
                  MSP_FIELDS ({ "base", msp_int ((int64_t)unpaired[BASE]) },
                              { "new", msp_int ((int64_t)unpaired[NEW]) }));
}
