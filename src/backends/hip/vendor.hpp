// What differs between AMD and NVIDIA once the calls have the same names.
// amd_compiler.cpp and nvidia_compiler.cpp define these.
#pragma once

#include <string>
#include <vector>

#include "backends/compiler.hpp"
#include "support/files.hpp"

namespace hiptune::vendor {

extern const char* const kCompilerName;

/// Makes the log tell what resources_of() needs, if it needs the log.
extern const char* const kReportOption;

/// Options that the user's environment adds behind our back.
std::string hidden_options();
std::vector<std::string> compile_options(const std::string& architecture);
/// Where the headers lie that come with the compiler, given the folder of its library.
std::vector<std::string> include_options(const Path& library_folder);
/// A user's option as this compiler spells it; empty where it has no use for it.
std::string own_spelling(const std::string& option);
/// The symbol of a kernel whose name the compiler does not know again. Throws InputError.
std::string only_instance(const std::string& name, const std::string& code);
Resources resources_of(const std::string& symbol, const std::string& code, const std::string& log);

}  // namespace hiptune::vendor
