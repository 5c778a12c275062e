#include "io/json/json.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Json json_of(const std::string& text) {
  Warnings warnings;
  return parse_json(text, "a.json", warnings);
}

std::string json_refusal(const std::string& text) {
  return refusal_of([&] { static_cast<void>(json_of(text)); });
}

TEST(Json, ValuesKnowTheirPlace) {
  const Json json = json_of("{\"é\\\"\": [1,/* , */-2.5e0, \"x\\n\"],\r\n  \"b\": {\"c\":null},\r\"d\": true}");
  const auto where = [](const Json& value) { return value.place().describe(""); };
  const std::span<const Json> list = json.find("é\"")->items();
  EXPECT_EQ(where(json), "a.json:1:1: ");
  EXPECT_EQ(where(list[1]), "a.json:1:19: ");
  EXPECT_EQ(where(list[2]), "a.json:1:27: ");
  EXPECT_EQ(where(*json.find("b")->find("c")), "a.json:2:13: ");
  EXPECT_EQ(where(*json.find("d")), "a.json:3:6: ");
}

TEST(Json, CommentsAndTrailingCommasAreBlanks) {
  EXPECT_EQ(json_of("// one\n{\"a\": [1, 2, /* ] */ ], \"b\": \"// ,] /*\", // two\n} // three").dump(),
            R"({"a":[1,2],"b":"// ,] /*"})");
  EXPECT_EQ(json_of(R"(["\ud83d\ude00", "\\",])").dump(), "[\"\U0001F600\",\"\\\\\"]");
}

TEST(Json, TheLastOfARepeatedKeyCounts) {
  Warnings warnings;
  EXPECT_EQ(parse_json(R"({"a": 1, "b": 2, "a": 3, "a": 4})", "a.json", warnings).dump(), R"({"a":4,"b":2})");
  EXPECT_THAT(
      warnings.all(),
      ElementsAre(R"(a.json:1:23: the key "a" is repeated, and its last value counts (2 repeats in this file))"));
}

TEST(Json, NumbersMayBeQuotedOrHaveAnExponent) {
  EXPECT_EQ(json_of("1.8e3").integer(), 1800);
  EXPECT_EQ(json_of(R"(" 12.0 ")").integer(), 12);
  EXPECT_EQ(json_of(R"("9007199254740993")").integer(), 9'007'199'254'740'993);
  EXPECT_EQ(json_of(R"("False")").boolean(), false);
  for (const char* text : {"2.7", "9223372036854775808", "true", R"("1,5")", R"("")"}) {
    EXPECT_EQ(json_of(text).integer(), std::nullopt) << text;
  }
  for (const char* text : {R"("NaN")", R"("inf")", R"("1e999")", "null"})
    EXPECT_EQ(json_of(text).number(), std::nullopt) << text;
}

TEST(Json, SyntaxErrorsGiveThePlaceAndTheCause) {
  EXPECT_EQ(json_refusal(" /* */ "), "a.json: the file is empty");
  EXPECT_THAT(json_refusal("{\"a\": 1\n \"b\": 2}"), ::testing::AllOf(StartsWith("a.json:2:"), HasSubstr("comma")));
  EXPECT_THAT(json_refusal("{'a': 1}"), HasSubstr("double quotes"));
  EXPECT_THAT(json_refusal("{“a”: 1}"), HasSubstr("straight"));
  EXPECT_THAT(json_refusal(R"({"a": "C:\data"})"), HasSubstr("doubled"));
  EXPECT_THAT(json_refusal("[\"a\n]"), HasSubstr("not closed"));
  EXPECT_THAT(json_refusal("[1, /* 2]"), HasSubstr("a.json:1:5: this comment is never closed"));
  EXPECT_THAT(json_refusal("{\"a\": NaN}"), HasSubstr("\"NaN\" is not JSON"));
  EXPECT_THAT(json_refusal("[tru]"), HasSubstr("\"tru\" is not JSON"));
  EXPECT_THAT(json_refusal("{\"a\": 2,5}"), HasSubstr("decimals with a point"));
  EXPECT_THAT(json_refusal("[1e999]"), HasSubstr("too large"));
  EXPECT_THAT(json_refusal("{\"a\": [1"), HasSubstr("ends too early"));
  EXPECT_THAT(json_refusal(std::string("{}\0{", 4)), HasSubstr("NUL"));
  for (const char* text : {"[,]", "[1,,]", "{,}", "{} {}", "[NaN]", "1 2", "\"", "[1/2]", "\xEF"}) {
    EXPECT_THAT(json_refusal(text), StartsWith("a.json:1:")) << text;
  }
}

TEST(Json, NestingIsLimited) {
  EXPECT_EQ(json_refusal(std::string(100, '[') + std::string(100, ']')), "accepted");
  EXPECT_THAT(json_refusal(std::string(100'000, '[')), HasSubstr("a.json:1:101: lists and objects nest deeper"));
}

}  // namespace
}  // namespace rackcast::testing
