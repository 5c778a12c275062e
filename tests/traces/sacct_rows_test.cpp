#include "traces/import/sacct_rows.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

// Reads the one field of a one-row table.
template <class Read>
auto sacct_field(const std::string& field, Read read) {
  const std::string text = "JobID|Field\n1|" + field;
  SacctRows rows(text, "log", "sacct -P");
  EXPECT_TRUE(rows.next());
  return std::invoke(read, rows, rows.required_column({"FIELD"}));
}

template <class Read>
std::string sacct_field_refusal(const std::string& field, Read read) {
  return refusal_of([&] { sacct_field(field, read); });
}

TEST(SacctRows, StepsOverBlankLinesAndRepeatedHeaders) {
  SacctRows rows("\nJobID|NCPUS|\r\n1|4|\r\n\r\nJobID|NCPUS|\n2| 8 |\n3|a|b|\n", "log", "sacct -P");
  const SacctRows::Column cpus = rows.required_column({"AllocCPUS", "ncpus"});
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows.count(cpus), 4);
  EXPECT_EQ(rows.count(rows.column({"NNodes"})), std::nullopt);
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows.count(cpus), 8);
  EXPECT_THAT(refusal_of([&] { rows.next(); }), ::testing::MatchesRegex("log:7: the row has 4 fields.*sacct -P"));
  EXPECT_THAT(refusal_of([&] { static_cast<void>(rows.required_column({"End"})); }),
              ::testing::StartsWith("log:2: the header lacks the column End"));
}

TEST(SacctRows, ReadsSlurmsSpellings) {
  EXPECT_EQ(sacct_field("1970-01-01T01:00:05+0100", &SacctRows::time), Millis{5000});
  EXPECT_EQ(sacct_field("1700000000", &SacctRows::time), Millis{1'700'000'000'000});
  EXPECT_EQ(sacct_field("Unknown", &SacctRows::time), std::nullopt);
  EXPECT_EQ(sacct_field("2-01:00:30", &SacctRows::duration), 2 * one_day + one_hour + 30 * one_second);
  EXPECT_EQ(sacct_field("01:15.057", &SacctRows::duration), Millis{75'057});
  EXPECT_EQ(sacct_field("Partition_Limit", &SacctRows::duration), std::nullopt);
  EXPECT_EQ(sacct_field("1.50K", &SacctRows::count), 1536);
  EXPECT_EQ(sacct_field("1.25G", &SacctRows::energy_j), 1.25e9);
  EXPECT_EQ(sacct_field("18446744073709551614", &SacctRows::energy_j), std::nullopt);
  const auto resource = [](std::string_view name) {
    return sacct_field("gres/gpu:a100=1,mem=62.50G,gres/gpu=2",
                       [&](const SacctRows& rows, SacctRows::Column column) { return rows.resource(column, name); });
  };
  EXPECT_EQ(resource("gres/gpu"), 2);
  EXPECT_EQ(resource("mem"), 62.5 * 0x1p30);
  EXPECT_EQ(resource("node"), std::nullopt);
}

TEST(SacctRows, RefusesAFieldByLineAndName) {
  for (const char* field : {"Ystday 14:00", "-5", "nan", "99999999999999999999"}) {
    const auto names_it = ::testing::StartsWith(std::string("log:2: Field is \"") + field);
    EXPECT_THAT(sacct_field_refusal(field, &SacctRows::time), names_it);
    EXPECT_THAT(sacct_field_refusal(field, &SacctRows::duration), names_it);
    EXPECT_THAT(sacct_field_refusal(field, &SacctRows::count), names_it);
  }
  EXPECT_NE(sacct_field_refusal("1-10:00", &SacctRows::duration), "accepted");
  EXPECT_NE(sacct_field_refusal("00:61:00", &SacctRows::duration), "accepted");
  EXPECT_NE(sacct_field_refusal("2.5", &SacctRows::count), "accepted");
  EXPECT_NE(sacct_field_refusal("5X", &SacctRows::energy_j), "accepted");
}

}  // namespace
}  // namespace rackcast::testing
