#pragma once

#include "support/files.hpp"

namespace hiptune {

/// The folder that holds lib/, libexec/ and share/, wherever it has been moved.
Path installation_folder();

}  // namespace hiptune
