#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "twin/twin.hpp"

// A twin's statement in words, which the command's text and the page share.
namespace rackcast {

[[nodiscard]] std::string_view verdict_name(TwinVerdict verdict);

[[nodiscard]] std::string not_modelled_note(const SlurmSite& site);

// The verdict, the figures that it rests on, and what it means for a what-if.
[[nodiscard]] std::string verdict_sentences(const TwinStatement& statement);

// What else a reader must know before trusting the twin. Each text is a paragraph.
[[nodiscard]] std::vector<std::string> statement_notes(const Twin& twin, const TwinStatement& statement);

}  // namespace rackcast
