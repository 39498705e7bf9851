// Finds the macros and constants of a kernel that a tuner could set.
#pragma once

#include "init/reader/kernel_code.hpp"
#include "init/reader/translation_unit.hpp"

namespace hiptune::reader {

/// Returns the macros and constants that the kernel's own body uses and that are plain integers.
/// Only the kernel's file and the main file count, since other headers' values are seldom its own.
std::vector<Setting> settings_of(CXCursor kernel, const KernelCode& code,
                                 const TranslationUnit& unit);

/// Returns the names that a kernel written for a tuner uses without defining them.
std::vector<Setting> undefined_settings(const KernelCode& code, const TranslationUnit& unit);

/// Guesses a setting's value from the names that GPU code commonly uses.
std::int64_t usual_value(const std::string& name);

}  // namespace hiptune::reader
