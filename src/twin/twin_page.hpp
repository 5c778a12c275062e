#pragma once

#include <filesystem>

#include "twin/twin.hpp"

namespace rackcast {

// The statement as a page. It names users, since their waits are its subject.
void write_twin_page(const Twin& twin, const TwinStatement& statement, const Warnings& warnings,
                     const std::filesystem::path& file);

}  // namespace rackcast
