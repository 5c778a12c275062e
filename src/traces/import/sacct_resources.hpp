#pragma once

#include <optional>
#include <string_view>

#include "traces/import/sacct_rows.hpp"

namespace rackcast {

// The GPUs and the memory of the job in the current row. Which column has them depends on the version of Slurm, on
// what the site tracks and on what the user asked sacct for, so each comes from the first column that shows it.
class SacctResources {
 public:
  explicit SacctResources(const SacctRows& rows) : rows_(rows) {}

  // For the whole job.
  [[nodiscard]] double gpus(double nodes) const;
  // 0 if no column has it.
  [[nodiscard]] double mib_per_node(double nodes, double cpus_per_node) const;
  // The kind of its GPUs as a feature, such as "gpu:a100". It is empty unless `AllocTRES` names exactly one kind.
  [[nodiscard]] std::string_view gpu_feature() const;

 private:
  void refuse_if_cut_short(SacctRows::Column column) const;
  [[nodiscard]] double gpus_in_tres(SacctRows::Column column) const;
  [[nodiscard]] double gpus_in_gres(SacctRows::Column column) const;
  [[nodiscard]] std::optional<double> mib_in_tres(SacctRows::Column column) const;
  [[nodiscard]] double requested_mib_per_node(double nodes, double cpus_per_node) const;

  const SacctRows& rows_;
  SacctRows::Column allocated_tres_ = rows_.column({"AllocTRES"});
  SacctRows::Column allocated_gres_ = rows_.column({"AllocGRES"});
  SacctRows::Column requested_tres_ = rows_.column({"ReqTRES"});
  SacctRows::Column requested_gres_ = rows_.column({"ReqGRES"});
  SacctRows::Column requested_memory_ = rows_.column({"ReqMem"});
};

}  // namespace rackcast
