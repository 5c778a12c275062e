#include "io/text/typed_table.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "io/text/csv_writer.hpp"
#include "io/text/typed_number.hpp"
#include "io/text/typed_time.hpp"
#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::vector<TableColumn> meter_columns{{"host_name", true}, {"power_w", true, {"watts"}}, {"time"}};

// Each row as "NAME=POWER@SECONDS ".
std::string meter_rows(const std::string& text, Warnings& warnings, UnknownColumns unknown = UnknownColumns::warn) {
  const TypedTable table(text, "m.csv", meter_columns, warnings, unknown);
  std::string rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows += fmt("{}={}", table.text(row, 0), table.number(row, 1).value_or(-1));
    if (const auto time = table.time(row, 2, one_second)) rows += fmt("@{}", time->count() / 1000);
    rows += " ";
  }
  return rows;
}

std::string quiet_meter_rows(const std::string& text) {
  Warnings warnings;
  std::string rows = meter_rows(text, warnings);
  EXPECT_THAT(warnings.all(), IsEmpty()) << text;
  return rows;
}

std::string meter_refusal(const std::string& text) {
  return refusal_of([&] { quiet_meter_rows(text); });
}

TEST(TypedTable, ReadsATableHoweverItWasSaved) {
  for (const char* text : {
           "host_name,power_w\na,1234.5\nb,2\n",
           "host_name,power_w\r\na,1234.5\r\nb,2",
           "host_name,power_w\ra,1234.5\rb,2\r",
           "host_name\tpower_w\na\t1234,5\nb\t2\n",
           "host_name;power_w\na;1.234,5\nb;2\n",
           "host_name;\tpower_w\na;\t1\u00A0234,5\nb;\t2,0\n",
           "sep=|\nhost_name|power_w\na|1.2345e3\nb|+2\n",
           " Host Name , WATTS \n \"a\" , \"1,234.5\"\n\n   \nb\u00A0,2\n",
           "Power, by host\n\n# Source: \"the meter\n,,\nhost_name,power_w\na,1234.5\nb,2\n,\n,\n",
           "# host_name,power_w\nhost_name,power_w\na,1234.5\nb,2\n",
           "# host_name,power_w\na,1234.5\nb,2\n",
           ",power_w,host_name,,\n0,1234.5,a,,\n1,2,b,,\n",
           "Unnamed: 0,host_name,power_w,time\n0,a,1'234.5\n1,b,2,\n",
       }) {
    EXPECT_EQ(quiet_meter_rows(text), "a=1234.5 b=2 ") << text;
  }
}

TEST(TypedTable, KeepsQuotedTextAndCountsItsLines) {
  EXPECT_EQ(quiet_meter_rows("host_name,power_w\n\"a,\"\"b\"\"\nc\",1\n5\" disk,\n"), "a,\"b\"\nc=1 5\" disk=-1 ");
  EXPECT_EQ(meter_refusal("Title\nhost_name,Power W\n\"a\r\nb\",1\n\nc,many\n"),
            "m.csv:6: Power W is \"many\"; it must be a number");
}

TEST(TypedTable, ReadsANumberOnlyIfTheTableLeavesOneReading) {
  const std::string header = "host_name;power_w;time\n";
  EXPECT_EQ(quiet_meter_rows(header + "a;1,234\nb;2,5\n"), "a=1.234 b=2.5 ");
  EXPECT_EQ(quiet_meter_rows(header + "a;1,234\nb;2.5\n"), "a=1234 b=2.5 ");
  EXPECT_EQ(quiet_meter_rows(header + "a;1,234\nb;1,000,000\n"), "a=1234 b=1e+06 ");
  EXPECT_EQ(quiet_meter_rows(header + "a;1.234\nb;2,5\n"), "a=1234 b=2.5 ");
  EXPECT_EQ(quiet_meter_rows(header + "a;1,234;7,5\nb;0,125\n"), "a=1.234@7 b=0.125 ");
  EXPECT_EQ(quiet_meter_rows(header + "a;1.234;7.5\n"), "a=1.234@7 ");
  EXPECT_EQ(quiet_meter_rows("host_name,power_w\na,1.234\n"), "a=1.234 ");
  for (const std::string& text :
       {header + "a;1,234\n", header + "a;1.234\n", header + "a;1,234;7.5\n", header + "a;1,234\nb;2,5\nc;2.5\n",
        std::string("host_name,power_w\na,\"1,234\"\n")}) {
    EXPECT_THAT(meter_refusal(text), ::testing::ContainsRegex("m.csv:2: power_w is \"1.234\".*two readings")) << text;
  }
}

TEST(TypedTable, ReadsADateOnlyIfItsColumnShowsTheOrder) {
  const std::string header = "host_name,power_w,time\n";
  EXPECT_EQ(quiet_meter_rows(header + "a,1,02/01/1970\nb,1,13/01/1970\n"), "a=1@86400 b=1@1036800 ");
  EXPECT_EQ(quiet_meter_rows(header + "a,1,1/2/1970\nb,1,1/13/1970 00:01\n"), "a=1@86400 b=1@1036860 ");
  EXPECT_EQ(quiet_meter_rows(header + "a,1,01.01.1970 02:00\nb,1,60\n"), "a=1@7200 b=1@60 ");
  EXPECT_THAT(meter_refusal(header + "a,1,03/04/2025\n"),
              HasSubstr("m.csv:2: time is \"03/04/2025\"; it is ambiguous"));
  EXPECT_THAT(meter_refusal(header + "a,1,13/4/2025\nb,1,4/13/2025\nc,1,3/4/2025"), HasSubstr("m.csv:4: time"));
  EXPECT_THAT(meter_refusal(header + "a,1,2025-02-30\n"), HasSubstr("it must be a time"));
  EXPECT_THAT(meter_refusal(header + "a,1,1e300\n"), HasSubstr("years 1 to 9999"));
}

TEST(TypedTable, RefusesWhatIsNoRowOfData) {
  const std::string header = "host_name,power_w\n";
  EXPECT_THAT(meter_refusal(header + "a,1\nTotal:,\n"), HasSubstr("m.csv:3: column 1 is \"Total:\"; a totals row"));
  EXPECT_THAT(meter_refusal(header + "a,1\nb,2\nTotal,3\n"), HasSubstr("m.csv:4: column 1 is \"Total\"; a totals row"));
  EXPECT_THAT(meter_refusal(header + "7,1\n8,2\nSum,3\n"), HasSubstr("m.csv:4: column 1 is \"Sum\"; a totals row"));
  EXPECT_EQ(quiet_meter_rows(header + "a,1\nb,2\nsum,3\n"), "a=1 b=2 sum=3 ");
  EXPECT_EQ(quiet_meter_rows(header + "a,1\nb,2\ntotal,4\n"), "a=1 b=2 total=4 ");
  EXPECT_EQ(quiet_meter_rows(header + "total,1\nb,2\nsum,7\n"), "total=1 b=2 sum=7 ");
  EXPECT_THAT(meter_refusal(header + "a,1,5\n"), HasSubstr("m.csv:2: the row has too many fields: column 3 is \"5\""));
  EXPECT_THAT(meter_refusal("host_name,power_w,time\na,1,\nb,1,5,\n"), HasSubstr("m.csv:3: the row has too many"));
  EXPECT_THAT(meter_refusal(header + "a\n"), HasSubstr("m.csv:2: the row has too few fields"));
  EXPECT_THAT(meter_refusal(header + "a,\"1\nb,2\n"), HasSubstr("m.csv:2: in the column power_w, its opening quote"));
  EXPECT_THAT(meter_refusal(header + "\"a\"b,1\n"), HasSubstr("text follows its closing quote"));
  EXPECT_THAT(meter_refusal(" \n"), HasSubstr("m.csv: is empty"));
  EXPECT_THAT(meter_refusal("PK\x03\x04..."), HasSubstr("save a spreadsheet as CSV"));
}

TEST(TypedTable, NamesColumnsThatAreMissingRepeatedOrUnknown) {
  EXPECT_THAT(meter_refusal("Title\nhost_name,powr_w\n"), HasSubstr("m.csv:2: the header lacks the column power_w"));
  EXPECT_THAT(meter_refusal("host_name,powr_w\n"), HasSubstr("did you mean power_w for \"powr_w\"?"));
  EXPECT_THAT(meter_refusal("host_name,power_w,watts\n"), HasSubstr("the columns 2 and 3 are both power_w"));
  Warnings warnings;
  EXPECT_EQ(meter_rows("host_name,power_w,tmie\na,1,2\n", warnings, UnknownColumns::ignore), "a=1 ");
  EXPECT_EQ(meter_rows("host_name,power_w,rack\na,1,2\n", warnings, UnknownColumns::refuse_misspelt), "a=1 ");
  EXPECT_THAT(warnings.all(), ElementsAre("m.csv:1: the column \"rack\" is unknown and is ignored"));
  EXPECT_THAT(refusal_of([&] { meter_rows("host_name,power_w,tmie\n", warnings, UnknownColumns::refuse_misspelt); }),
              HasSubstr("did you mean time?"));
}

TEST(TypedTable, ReadsWholeNumbersWithoutLosingDigits) {
  Warnings warnings;
  const TypedTable table("host_name,power_w\na,9007199254740993\nb,3.0\nc,1.8e3\nd,2.5\ne,1e30\n", "m.csv",
                         meter_columns, warnings);
  EXPECT_EQ(table.integer(0, 1), 9'007'199'254'740'993);
  EXPECT_EQ(table.integer(1, 1), 3);
  EXPECT_EQ(table.integer(2, 1), 1800);
  EXPECT_EQ(table.integer(0, 2), std::nullopt);
  EXPECT_THAT(refusal_of([&] { static_cast<void>(table.integer(3, 1)); }), HasSubstr("must be a whole number"));
  EXPECT_THAT(refusal_of([&] { static_cast<void>(table.integer(4, 1)); }), HasSubstr("too large"));
}

TEST(TypedTable, StopsWhenAsked) {
  Warnings warnings;
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(TypedTable("host_name,power_w\na,1\n", "m.csv", meter_columns, warnings, UnknownColumns::warn,
                          source.get_token()),
               Stopped);
}

TEST(TypedNumber, IsFiniteAndWellGrouped) {
  EXPECT_EQ(parse_typed_number("\u22121 234 567.5"), -1234567.5);
  EXPECT_EQ(parse_typed_number("1,5E-1", DecimalMark::comma), 0.15);
  EXPECT_EQ(parse_typed_number(".5"), 0.5);
  for (const char* text : {"", "-", ".", "nan", "inf", "1e999", "0x10", "1,23", "1234,567", "0,123", "1,234 567", "+-1",
                           "1.2.3", "12 W", "e5", "1e"}) {
    EXPECT_EQ(parse_typed_number(text), std::nullopt) << text;
  }
}

TEST(TypedTime, ReadsEverySpellingOfOneInstant) {
  const Millis instant{1'741'800'900'000};
  for (const char* text :
       {"2025-03-12T17:35:00", "2025-03-12 17:35", "2025-03-12t17:35:00.000Z", "2025/3/12 17:35 UTC",
        "2025-03-12T23:05:00+05:30", "2025-03-12 12:35:00 -0500", "2025-03-12T18:35+01", "12 Mar 2025 17:35",
        "12-MARCH-2025 5:35 pm", "Mar. 12, 2025, 5:35:00 PM", "2025-Mar-12 17:35", "2025-03-12T17:35:00.0009"}) {
    EXPECT_EQ(parse_typed_time(text), instant) << text;
  }
  EXPECT_EQ(parse_typed_time("1970-01-01 12:00 AM"), Millis{0});
  EXPECT_EQ(parse_typed_time("1969-12-31T24:00:00"), Millis{0});
  EXPECT_EQ(parse_typed_time("1970-01-01T00:00:00,25"), Millis{250});
  for (const char* text :
       {"", "2025", "20250312", "2025-02-29", "2025-03/12", "0000-01-01", "2025-03-12T", "13/04/2025",
        "2025-03-12 24:01", "2025-03-12 17:60", "2025-03-12 17:35 CET", "2025-03-12 17:35+25:00", "2025-03-12 13:00 PM",
        "12 Mar 25", "Ystday 14:00", "2025-03-12 17:35:00."}) {
    EXPECT_EQ(parse_typed_time(text), std::nullopt) << text;
  }
}

TEST(CsvWriter, KeepsTextText) {
  CsvWriter csv;
  csv.cell("=1+1").cell("-x").cell("@a,\"b\"").cell("\tc").cell("-1.5").cell("a;=b").end_row();
  csv.cell(0.1).cell(-7).cell(std::optional<double>()).cell(std::nan("")).cell("").end_row();
  EXPECT_EQ(csv.text(), "'=1+1,'-x,\"'@a,\"\"b\"\"\",\"'\tc\",-1.5,\"a;=b\"\n0.1,-7,,,\n");
}

}  // namespace
}  // namespace rackcast::testing
