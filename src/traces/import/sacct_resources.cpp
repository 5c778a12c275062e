#include "traces/import/sacct_resources.hpp"

#include <string_view>

#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr double bytes_per_mib = 0x1p20;

// The GPUs in one entry of a list of generic resources: `gpu`, `gpu:2`, `gpu:a100` or `gpu:a100:2(IDX:0-1)`.
double gpus_in_gres_entry(std::string_view entry) {
  entry = entry.substr(0, entry.find('('));
  for (const std::string_view prefix : {"PER_NODE:", "PER_JOB:", "gres:", "gres/"}) {
    if (entry.starts_with(prefix)) entry.remove_prefix(prefix.size());
  }
  const std::string_view name = entry.substr(0, entry.find_first_of(":="));
  // Some versions of Slurm write the number under which they know the name "gpu".
  if (!equal_ignoring_case(name, "gpu") && name != "7696487") return 0;
  if (name == entry) return 1;
  return parse_slurm_amount(entry.substr(entry.find_last_of(":=") + 1), 1024).value_or(1);
}

}  // namespace

double SacctResources::gpus(double nodes) const {
  if (const double count = gpus_in_tres(allocated_tres_); count > 0) return count;
  if (const double count = gpus_in_gres(allocated_gres_); count > 0) return count;
  if (const double count = gpus_in_tres(requested_tres_); count > 0) return count;
  const double count = gpus_in_gres(requested_gres_);
  const std::string_view request = rows_.text(requested_gres_);
  if (count == 0 || request.starts_with("PER_JOB:")) return count;
  if (nodes > 1 && !request.starts_with("PER_NODE:")) {
    rows_.refuse(requested_gres_,
                 "that may be the GPUs of each node or of the whole job; add the column AllocTRES or AllocGRES");
  }
  return count * nodes;
}

double SacctResources::mib_per_node(double nodes, double cpus_per_node) const {
  if (const auto allocated = mib_in_tres(allocated_tres_)) return *allocated / nodes;
  if (!rows_.text(requested_memory_).empty()) return requested_mib_per_node(nodes, cpus_per_node);
  return mib_in_tres(requested_tres_).value_or(0) / nodes;
}

std::string_view SacctResources::gpu_feature() const {
  constexpr std::string_view typed = "gres/gpu:";
  const std::string_view list = rows_.text(allocated_tres_);
  const std::size_t first = list.find(typed);
  if (first == std::string_view::npos || first != list.rfind(typed)) return {};
  const std::string_view entry = list.substr(first + typed.find("gpu"));
  return entry.substr(0, entry.find('='));
}

void SacctResources::refuse_if_cut_short(SacctRows::Column column) const {
  if (rows_.text(column).ends_with('+')) {
    rows_.refuse(column, "it is cut short, so memory or GPUs may be missing; run sacct with --parsable2 and no width");
  }
}

// The counts by type repeat the plain one, but a site may record only those.
double SacctResources::gpus_in_tres(SacctRows::Column column) const {
  refuse_if_cut_short(column);
  if (const auto all = rows_.resource(column, "gres/gpu")) return *all;
  if (!rows_.text(column).contains("gres/gpu:")) return 0;
  double sum = 0;
  for (const std::string_view entry : split(rows_.text(column), ',')) {
    if (entry.starts_with("gres/gpu:")) sum += rows_.resource(column, entry.substr(0, entry.find('='))).value_or(0);
  }
  return sum;
}

double SacctResources::gpus_in_gres(SacctRows::Column column) const {
  if (rows_.text(column).empty()) return 0;
  refuse_if_cut_short(column);
  double sum = 0;
  for (const std::string_view entry : split(rows_.text(column), ',')) sum += gpus_in_gres_entry(trim(entry));
  return sum;
}

std::optional<double> SacctResources::mib_in_tres(SacctRows::Column column) const {
  refuse_if_cut_short(column);
  return rows_.resource(column, "mem").transform([](double bytes) { return bytes / bytes_per_mib; });
}

double SacctResources::requested_mib_per_node(double nodes, double cpus_per_node) const {
  // Slurm marks memory per CPU with this bit, and some dumps show it.
  constexpr double per_cpu_flag_mib = 0x1p31;
  std::string_view text = rows_.text(requested_memory_);
  const char scope = text.back();
  if (scope == 'n' || scope == 'c' || scope == '?') text.remove_suffix(1);
  const std::optional<double> amount = parse_slurm_amount(text, 1024);
  if (!amount) rows_.refuse(requested_memory_, "it must be an amount such as 4000M, 4Gn or 500Mc");
  const double mib = text.back() > '9' ? *amount / bytes_per_mib : *amount;
  if (mib >= per_cpu_flag_mib) return (mib - per_cpu_flag_mib) * cpus_per_node;
  if (scope == 'c') return mib * cpus_per_node;
  return scope == 'n' ? mib : mib / nodes;
}

}  // namespace rackcast
