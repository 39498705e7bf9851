// The differences between AMD's compilers and NVIDIA's that remain once their calls have the same
// names. amd_compiler.cpp and nvidia_compiler.cpp each define what is declared here.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "backends/compiler.hpp"
#include "source/lean_header.hpp"
#include "support/files.hpp"

namespace hiptune::vendor {

extern const char* const kCompilerName;

/// This option makes the log report what describe_kernel() needs. It is null if no log is needed.
extern const char* const kResourceReportOption;

/// Returns the options that the compiler takes from environment variables.
std::string environment_options();
/// Returns the options of every compilation. The first one names the architecture.
std::vector<std::string> compile_options(const std::string& architecture);
/// Adds the options that find the compiler's own headers, and fits the others to what the code
/// includes. Precompiled headers go in `scratch`.
void fit_to_headers(const Code& code, const Path& scratch, std::vector<std::string>& options);

/// A file that the compiler includes before every source.
struct BuiltInHeader {
  const char* name;
  std::string_view text;
};
/// Returns nothing where a header of that name cannot take its place.
std::optional<BuiltInHeader> replaceable_header();
/// Adds to the excerpt and the options what else saves time, for code that reaches only its names.
void fit_to_excerpt(LeanHeader::Excerpt& excerpt, std::vector<std::string>& options);
/// Names any library that does the compiling on behalf of library_file(), once that is loaded.
std::string other_libraries();

/// Returns a user's option as this compiler spells it, or an empty string if it should be dropped.
std::string translate_option(const std::string& option);
/// Finds a kernel's symbol when the compiler cannot map its name to one. Throws InputError unless
/// exactly one symbol matches.
std::string find_kernel_symbol(const std::string& name, const std::string& code);
/// Reads what a kernel takes and allows from its code and the compiler's log. Throws InputError if
/// there is no kernel with this symbol.
CompiledKernel describe_kernel(const std::string& name, const std::string& symbol,
                               const std::string& code, const std::string& log);

// The same declarations for hipcc and nvcc.
extern const char* const kOfflineCompilerName;
std::string offline_environment_options();
std::vector<std::string> offline_options(const std::string& architecture);
std::string translate_offline_option(const std::string& option);
/// Precedes the source, so that both compilers know their runtime's names without a header.
extern const char* const kOfflinePreamble;

/// Returns the file of the run-time compiler's library. hip_compiler.cpp defines this for both.
Path library_file();
/// Returns a line that says what to install, if the log shows that something is missing.
std::string advice_for(std::string_view log);

}  // namespace hiptune::vendor

namespace hiptune {

/// Returns hipcc or nvcc. Throws Error where the machine lacks it.
std::unique_ptr<Compiler> make_offline_compiler();

inline std::string file_identity(const Path& file) {
  return fmt::format("{}, {} bytes", file.filename().string(), std::filesystem::file_size(file));
}

/// Returns " NAME=value" for each of these environment variables that is set.
inline std::string settings_of(std::initializer_list<const char*> names) {
  std::string settings;
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) settings += fmt::format(" {}={}", name, value);
  }
  return settings;
}

/// Appends the code's own options and folders. Its language standard replaces ours.
inline std::vector<std::string> with_user_options(std::vector<std::string> options,
                                                  const Code& code,
                                                  std::string (*translate)(const std::string&)) {
  const auto is_standard = [](const std::string& option) { return option.find("-std=") <= 1; };
  for (const std::string& option : code.options) {
    if (is_standard(option)) std::erase_if(options, is_standard);
    options.push_back(translate(option));
  }
  for (const std::string& folder : code.include_paths) options.push_back("-I" + folder);
  std::erase(options, "");
  return options;
}

}  // namespace hiptune
