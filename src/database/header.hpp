#pragma once

#include "database/database.hpp"

namespace hiptune {

/// A C++ header with the database and its lookup. Throws Error for a constraint that it cannot
/// hold.
std::string header_text(const Database& database);

}  // namespace hiptune
