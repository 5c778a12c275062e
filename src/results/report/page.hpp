#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/json_writer.hpp"

namespace rackcast {

// The files of web/ as one document, before and after its data. The build makes them.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

// Opens the object that a page reads, with the members that every kind has. web/types.d.ts describes it.
[[nodiscard]] JsonWriter begin_page(std::string_view kind, std::string_view title,
                                    std::span<const std::string> warnings);

// Closes that object, and writes the page.
void write_page(JsonWriter data, const std::filesystem::path& file);

// As far as its last bytes show.
[[nodiscard]] bool is_whole_page(const std::filesystem::path& file);

// A user's text, without its middle if it is longer than a page has room for.
[[nodiscard]] std::string page_label(std::string_view text, std::size_t most_bytes = 200);

// The last part of a path, however that is written.
[[nodiscard]] std::string page_title_of(const std::filesystem::path& path);

}  // namespace rackcast
