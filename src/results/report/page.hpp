#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/json/json_writer.hpp"

namespace rackcast {

// The files of web/ as one document, before and after its data. The build makes them.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

// A page is meant to be sent on, and a warning can quote any part of an input, such as a password beside a typing
// error. So the text of a command's warnings never reaches a page; only their number does.
struct PageWarnings {
  std::span<const std::string> shown;  // Sentences about the results, which quote no input file.
  std::size_t count = 0;               // Of these and all others.
};

// Opens the object that a page reads, with the members that every kind has. web/types.d.ts describes it.
[[nodiscard]] JsonWriter begin_page(std::string_view kind, std::string_view title, const PageWarnings& warnings);

// Closes that object, and writes the page.
void write_page(JsonWriter data, const std::filesystem::path& file);

// As far as its last bytes show.
[[nodiscard]] bool is_whole_page(const std::filesystem::path& file);

// A user's text as a page may hold it. A path that leads out of the working folder is cut down to its last part, and
// a text that is longer than a page has room for loses its middle.
[[nodiscard]] std::string page_label(std::string_view written, std::size_t most_bytes = 200);

// The last part of a path, however that is written. The home folder has the user's login name, and is not named.
[[nodiscard]] std::string page_title_of(const std::filesystem::path& path);

}  // namespace rackcast
