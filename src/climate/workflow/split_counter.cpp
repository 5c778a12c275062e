#include "climate/workflow/split_counter.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.hpp"

namespace rackcast {
namespace {

// Autosubmit 4.2 saves `SPLITS: auto` as `{19900101: [31, 28, 31]}`. This gives the counts of one start date in such a
// map, for the chunks from CHUNKINI on.
std::vector<std::int64_t> read_saved_splits(const Configuration& configuration, const Setting& splits,
                                            std::chrono::sys_seconds start_date) {
  const auto under = [&](std::size_t digits) { return splits[format_start_date(start_date, digits)]; };
  const Setting listed = under(12).or_else(under(10)).or_else(under(8));
  std::vector<std::int64_t> counts = listed.counts();
  const std::int64_t first = read_first_chunk(configuration);
  const std::int64_t last = std::max(first, read_last_chunk(configuration).value_or(std::ssize(counts)));
  // A list starts either at CHUNKINI or at chunk 1, and its length tells which.
  if (std::ssize(counts) == last - first + 1) return counts;
  if (std::ssize(counts) < last) {
    listed.refuse(
        fmt("it needs a count for each chunk up to {}; for other dates or chunks, make {} auto", last, splits.path()));
  }
  return {counts.begin() + first - 1, counts.begin() + last};
}

}  // namespace

bool splits_by_calendar(const Setting& section) {
  const Setting splits = section["SPLITS"];
  return splits.is_map() || equal_ignoring_case(splits.written(), "auto");
}

SplitCounter::SplitCounter(const Configuration& configuration, const Setting& section, ChunkLength chunk_length)
    : configuration_(configuration), splits_(section["SPLITS"]), chunk_length_(chunk_length) {
  if (!splits_by_calendar(section)) {
    fixed_ = std::max<std::int64_t>(0, splits_.integer(INT32_MIN).value_or(0));
    return;
  }
  const Setting experiment = configuration["EXPERIMENT"];
  first_chunk_ = read_first_chunk(configuration);
  size_ = section["SPLITSIZE"].or_else(experiment["SPLITSIZE"]).integer(1).value_or(1);
  // Splits of one unit are equal, so saved counts say all that there is to know of them.
  if (splits_.is_map() && size_ == 1) return;
  const ChunkUnit chunk_unit = chunk_length.unit;
  const Setting unit = experiment["SPLITSIZEUNIT"].or_else(section["SPLITSIZEUNIT"]);
  unit_ = read_chunk_unit(unit).value_or(static_cast<ChunkUnit>(std::max(0, static_cast<int>(chunk_unit) - 1)));
  if (unit_ > chunk_unit) unit.refuse(fmt("a split cannot be longer than a chunk's unit, the {}", name_of(chunk_unit)));
  constexpr std::array<std::string_view, 2> policies{"flexible", "strict"};
  is_strict_ = section["SPLITPOLICY"].or_else(experiment["SPLITPOLICY"]).choice(policies) == 1;
  const bool counts_days = chunk_unit >= ChunkUnit::month && unit_ <= ChunkUnit::day;
  if (counts_days) calendar_ = static_cast<Calendar>(experiment["CALENDAR"].choice(calendar_names).value_or(0));
}

std::int64_t SplitCounter::saved_count(std::chrono::sys_seconds start_date, std::int64_t chunk) {
  std::vector<std::int64_t>& counts = saved_[start_date];
  if (counts.empty()) counts = read_saved_splits(configuration_, splits_, start_date);
  const std::int64_t position = chunk - first_chunk_;
  return position >= 0 && position < std::ssize(counts) ? counts[static_cast<std::size_t>(position)] : 0;
}

std::int64_t SplitCounter::count(std::chrono::sys_seconds start_date, std::int64_t chunk) {
  if (fixed_) return *fixed_;
  if (splits_.is_map()) return saved_count(start_date, chunk);
  const auto units = units_in_chunk(start_date, chunk_length_, chunk, unit_, calendar_);
  if (!units) splits_.refuse(fmt("chunk {} lies too far ahead to count its days", chunk));
  const auto chunk_holds = [&] { return count_of(*units, name_of(unit_)); };
  if (size_ > *units) {
    splits_.refuse(fmt("a SPLITSIZE of {} is longer than chunk {}, which has {}", size_, chunk, chunk_holds()));
  }
  if (is_strict_ && *units % size_ != 0) {
    splits_.refuse(fmt("SPLITPOLICY is strict, and a SPLITSIZE of {} does not divide the {} of chunk {}", size_,
                       chunk_holds(), chunk));
  }
  return (*units + size_ - 1) / size_;
}

double SplitCounter::share(std::chrono::sys_seconds start_date, std::int64_t chunk, std::int64_t split,
                           std::int64_t splits) const {
  const double equal_share = 1 / static_cast<double>(std::max<std::int64_t>(splits, 1));
  if (size_ == 1 || split < 1 || split > splits) return equal_share;
  const auto units = units_in_chunk(start_date, chunk_length_, chunk, unit_, calendar_);
  if (!units || (*units + size_ - 1) / size_ != splits) return equal_share;
  return static_cast<double>(std::min(size_, *units - (split - 1) * size_)) / static_cast<double>(*units);
}

}  // namespace rackcast
