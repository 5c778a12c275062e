#include "config/schema/released_defaults.hpp"

#include <gtest/gtest.h>

#include "config/schema/settings.hpp"
#include "traces/traces.hpp"

namespace rackcast {
namespace {

// A `demandCharge` as a later release might have it, with one more key.
TEST(ReleasedDefaults, ANewKeyCountsInAFingerprintOnlyWhereItLeavesItsDefault) {
  ThreadPool pool(1);
  Warnings warnings;
  TraceStore store(pool, warnings);
  const TraceCatalog traces(store);
  const ObjectSchema later{
      {key_of("days", ValueKind::integer).or_else(30), key_of("ratchet", ValueKind::number).or_else(1)}};
  const auto text_of = [&](std::vector<JsonMember> members) {
    JsonWriter writer(JsonWriter::Layout::compact);
    write_settings(writer, Json::of_object(std::move(members)), object_key("demandCharge", later), traces,
                   SettingsStyle::fingerprint);
    return writer.text();
  };
  EXPECT_EQ(text_of({}), R"({"days":30})");
  EXPECT_EQ(text_of({{"ratchet", Json::of_integer(1)}}), R"({"days":30})");
  EXPECT_EQ(text_of({{"ratchet", Json::of_real(0.5)}}), R"({"days":30,"ratchet":0.5})");
}

}  // namespace
}  // namespace rackcast
