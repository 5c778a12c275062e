// The right answer to each kind of input on which a fuzz target has failed.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "climate/history/formats.hpp"
#include "io/text/quantity.hpp"
#include "io/text/typed_table.hpp"
#include "io/text/typed_time.hpp"
#include "support/scratch.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast::testing {
namespace {

using ::testing::StartsWith;

TEST(FuzzFindings, AQuantityIsNotReadPastItsEnd) {
  for (const std::string_view text : {"inf W", "-i", "nan W"}) {
    // No zero follows these, so the address sanitizer sees a read too far.
    const std::vector<char> letters(text.begin(), text.end());
    EXPECT_EQ(parse_quantity({letters.data(), letters.size()}, Quantity::power), std::nullopt);
  }
}

TEST(FuzzFindings, AnUnknownHeadingIsQuotedInAMessage) {
  const std::vector<TableColumn> columns{{"power_w", true}};
  Warnings warnings;
  EXPECT_THAT(refusal_of([&] { const TypedTable table("power_w,\x1B[2J\n1,\"a\n", "m.csv", columns, warnings); }),
              StartsWith(R"(m.csv:2: in the column "\x1b[2J", its opening quote)"));
}

TEST(FuzzFindings, ATypedTimeStaysInTheYears1To9999) {
  EXPECT_EQ(parse_typed_time("0001-01-01T01:00+01:00"), Millis{-62'135'596'800'000});
  EXPECT_EQ(parse_typed_time("9999-12-31 23:59:59.999"), Millis{253'402'300'799'999});
  for (const std::string_view text :
       {"0001-01-01T00:59+01:00", "9999-12-31 24:00", "9999-12-31 23:00-01:00", "9999-12-31 23:59:59-00:01"}) {
    EXPECT_EQ(parse_typed_time(text), std::nullopt) << text;
  }
}

TEST(FuzzFindings, SecondsSince1970StayInTheYears1To9999) {
  SacctRows rows("JobID|End\n1|253402300799.9999\n", "jobs.txt", "sacct");
  ASSERT_TRUE(rows.next());
  EXPECT_THAT(refusal_of([&] { static_cast<void>(rows.time(1)); }), StartsWith("jobs.txt:2: End is"));
  Warnings warnings;
  History history{.source = "jobs.csv"};
  EXPECT_THAT(refusal_of([&] { read_csv_attempts(history, "name,submit,start,finish\na,-1e11,1,2\n", warnings); }),
              StartsWith(R"(jobs.csv:2: submit is "-1e11"; it must lie in the years 1 to 9999)"));
}

}  // namespace
}  // namespace rackcast::testing
