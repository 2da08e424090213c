// Sums device time by operator type: map does it for each rank, and reduce for the job.
#include <msprof/sdk.h>

#include <exception>
#include <map>
#include <string>

namespace {

using Totals = std::map<std::string, int64_t>;

MspColumnSpec
column (const char *name, MspType type, const char *unit = nullptr)
{
  MspColumnSpec spec{};

  spec.name = name;
  spec.type = type;
  spec.unit = unit;
  return spec;
}

void
emit (MspRun *run, const char *name, uint32_t flags, const Totals &totals)
{
  const MspColumnSpec columns[] = { column ("type", MSP_TYPE_TEXT),
                                    column ("total_ns", MSP_TYPE_I64, "ns") };
  MspTableWriter *table = MSP_ADD_TABLE (run, name, flags, columns);

  for (const auto &[type, total_ns] : totals)
    {
      const MspCell row[] = { msp_text (type.c_str ()), msp_int (total_ns) };

      run->host->add_row (table, row, MSP_N_ELEMENTS (row));
    }
}

MspStatus
sum_rank (MspRun *run, const MspProfile *profile)
{
  const MspKernelView kernels = msp_view_kernels (run, profile);
  Totals totals;

  for (int32_t i = 0; i < kernels.count; i++)
    if (kernels.type[i] != MSP_NULL_TEXT && kernels.dur_ns[i] != MSP_NULL_I64)
      totals[msp_string (kernels.strings, kernels.type[i])] += kernels.dur_ns[i];
  if (totals.empty ())
    return msp_skip (run, "No kernel has an operator type and a duration.", nullptr, 0);
  emit (run, "of_rank", 0, totals);
  return MSP_OK;
}

MspStatus
sum_job (MspRun *run)
{
  Totals totals;

  for (uint32_t index = 0; index < run->host->profile_count (run); index++)
    {
      // NULL, and so without rows, for a profile that map passed over.
      const MspTable *part = run->host->result_table (run, nullptr, index, "of_rank");
      const auto *types =
          static_cast<const MspTextId *> (msp_column_values (run, part, "type", MSP_TYPE_TEXT));
      const auto *total_ns =
          static_cast<const int64_t *> (msp_column_values (run, part, "total_ns", MSP_TYPE_I64));

      for (size_t row = 0, count = msp_row_count (run, part); row < count; row++)
        totals[msp_string (run->host->strings (part), types[row])] += total_ns[row];
    }
  emit (run, "totals", MSP_TABLE_IN_REPORT, totals);
  return MSP_OK;
}

// No exception may reach the host.
template <auto function, typename... Arguments>
MspStatus
guarded (MspRun *run, Arguments... arguments) noexcept
{
  // clang-format off
  try
    {
      return function (run, arguments...);
    }
  catch (const std::exception &error)
    {
      return msp_fail (run, error.what (), nullptr, 0);
    }
  // clang-format on
}

constexpr const char *needed_tables[] = { "kernels", nullptr };

constexpr MspAnalyzer analyzer = [] {
  MspAnalyzer self{};

  self.struct_size = sizeof self;
  self.name = "kernel-types";
  self.version = "1.0";
  self.summary = "Sums device time by operator type";
  self.needed_tables = needed_tables;
  self.map = guarded<sum_rank, const MspProfile *>;
  self.reduce = guarded<sum_job>;
  return self;
}();

constexpr const MspAnalyzer *analyzers[] = { &analyzer, nullptr };

} // namespace

const MspPlugin msp_plugin = { sizeof msp_plugin, MSP_API_LEVEL, analyzers };
