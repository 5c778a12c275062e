#pragma once

#include "results/compare/compared_study.hpp"

namespace rackcast {

// A swept object stands in the summary as the user wrote it, with any keys that rackcast does not use, such as a token
// for another tool. A report is sent on, so this leaves only the keys of the schema in the study's settings.
void hide_unused_keys(ComparedStudy& study);

}  // namespace rackcast
