#include "backends/cpu/cpu_compiler.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

#include "backends/cpu/compiler_log.hpp"
#include "backends/cpu/device_headers.hpp"
#include "backends/cpu/sanitizer.hpp"
#include "backends/cpu/standard_cpp.hpp"
#include "backends/elf.hpp"
#include "backends/included_files.hpp"
#include "support/clock.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

using Flags = std::vector<std::string>;

constexpr std::size_t kMaxCodeBytes = 256 * kMiB;

// Strict aliasing is off because kernels often reinterpret pointers. Without -fno-gnu-unique, a
// module could never be unloaded.
const Flags kOptions{"-std=c++17",
                     "-shared",
                     "-fPIC",
                     "-pipe",
                     "-fno-strict-aliasing",
                     "-fno-gnu-unique",
                     "-fvisibility=hidden",
                     "-Wl,--no-undefined",
                     "-nodefaultlibs"};
// Stripping makes the same code produce the same bytes, so that duplicates can be recognised.
const Flags kPlainOptions{"-O1", "-s"};
// More optimisation would remove accesses, and merge or double barriers. No code refers to the
// symbol that ends shared memory, so the linker must be told to keep it. With DWARF 5, addr2line
// names the wrong file for the code that comes first.
const Flags kSanitizingOptions{"-Og",
                               "-gdwarf-4",
                               "-g1",
                               "-fsanitize=thread",
                               "-DHIPTUNE_SANITIZE",
                               "-Wl,--undefined=hiptune_shared_end"};
// The linker drops what no kernel reaches, and with it the calls to functions that are not there.
const Flags kGarbageCollection{"-fdata-sections", "-ffunction-sections", "-Wl,--gc-sections"};
const Flags kKernelsOnlyOptions{"-fno-exceptions"};
// With -fwhole-program, no code is even generated for the host's functions and the other kernels.
// nvcc and hipcc accept some code that g++ takes only with the next two.
const Flags kWholeFileOptions{"-fwhole-program", "-fpermissive", "-Wno-narrowing", "-w"};
const Flags kLibraries{"-lm", "-lc", "-lgcc"};
const Flags kWholeFileLibraries{"-Wl,--as-needed", "-lstdc++", "-lgcc_s"};

// Static constructors are host code, since neither vendor allows a device variable to have one.
constexpr std::string_view kWithoutConstructors =
    "SECTIONS { /DISCARD/ : { *(.init_array*) *(.fini_array*) *(.ctors*) *(.dtors*) } }\n"
    "INSERT AFTER .text;\n";

void append_flags(Flags& flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

/// Returns the include folders of CUDA and ROCm, which need not exist.
Flags vendor_include_flags() {
  Flags flags;
  for (const auto& [variable, usual] :
       {std::pair{"CUDA_PATH", "/usr/local/cuda"}, {"ROCM_PATH", "/opt/rocm"}}) {
    const char* const chosen = std::getenv(variable);
    append_flags(flags, {"-isystem", Path(chosen != nullptr ? chosen : usual) / "include"});
  }
  return flags;
}

/// Returns the user's options for the language and for includes. The others are for a GPU compiler.
Flags user_flags(const Code& code) {
  Flags flags;
  for (const std::string& folder : code.include_paths) flags.push_back("-I" + folder);
  for (std::size_t i = 0; i < code.options.size(); ++i) {
    const std::string& option = code.options[i];
    if (option == "-I" || option == "-isystem" || option == "-include") {
      if (++i < code.options.size()) append_flags(flags, {option, code.options[i]});
    } else if (option.starts_with("-std=") || option.starts_with("-I") ||
               option.starts_with("-isystem")) {
      flags.push_back(option);
    }
  }
  return flags;
}

/// Returns a program with no code yet, whose symbols are those of exports_of().
Program program_for(const Code& code) {
  Program program;
  for (const std::string& name : code.kernels) {
    program.kernels.push_back(
        {.name = name, .symbol = fmt::format("hiptune_entry_{}", program.kernels.size())});
  }
  for (const std::string& name : code.variables)
    program.variables.emplace(name, fmt::format("hiptune_variable_{}", program.variables.size()));
  return program;
}

std::string exports_of(const Program& program) {
  std::string text = "\n#line 1 \"the list of launches\"\n";
  for (const CompiledKernel& kernel : program.kernels) {
    text += fmt::format(
        "extern \"C\" HIPTUNE_EXPORTED const hiptune_cpu::Entry {} = "
        "hiptune_cpu::entry_of<{}>();\n",
        kernel.symbol, address_expression(kernel.name));
  }
  for (const auto& [name, symbol] : program.variables) {
    text += fmt::format(
        "extern \"C\" HIPTUNE_EXPORTED const hiptune_cpu::Variable {0} = {{&{1}, sizeof({1})}};\n",
        symbol, name);
  }
  return text;
}

/// Runs the host compiler for one request, in a folder of its own.
class HostBuild {
 public:
  HostBuild(std::string executable, const CompileRequest& request)
      : executable_(std::move(executable)), request_(request) {}

  Path output() const { return folder_.path() / "kernel.so"; }

  /// Most sources need only the core of the prelude, which is quick to parse. A source that defines
  /// one of the extras for itself compiles only with that, too.
  CommandResult build_kernels(const std::string& exports) const {
    const std::string text = with_dynamic_shared(request_.code.source) + exports;
    const auto build_with = [&](const std::string& prelude) {
      Flags flags = kKernelsOnlyOptions;
      append_flags(flags, kLibraries);
      return run(write("kernel.cpp", request_.wave_size_macro() + prelude + text), output(), flags);
    };
    CommandResult with_core = build_with(core_prelude());
    if (with_core.status == 0 || WIFSIGNALED(with_core.status) || is_own_refusal(with_core.output))
      return with_core;
    if (request_.code.includes_libraries) write_vendor_headers(include_folder());
    CommandResult with_extras = build_with(prelude_with_extras());
    return with_extras.status != 0 && is_redefinition(with_extras.output) ? with_core : with_extras;
  }

  /// Launches can stand in macros and in headers, so they are rewritten after preprocessing.
  CommandResult build_whole_file(const std::string& exports) const {
    const std::string& source = request_.code.source;
    const Path input = write("kernel.cpp", request_.wave_size_macro() +
                                               prelude_for_whole_file(source) + source + exports);
    write_vendor_headers(include_folder());
    const Path preprocessed = folder_.path() / "preprocessed.ii";
    Flags preprocessing{"-E", "-w", "-MD", "-MF", rule()};
    append_flags(preprocessing, vendor_include_flags());
    CommandResult result = run(input, preprocessed, preprocessing);
    if (result.status != 0) return result;

    const Path rewritten = write(
        "kernel.ii", as_standard_cpp(read_bytes(preprocessed, kMaxCodeBytes), request_.sanitize));
    Flags flags{"-T", write("without_constructors.ld", kWithoutConstructors)};
    for (const Flags* part : {&kWholeFileOptions, &kWholeFileLibraries, &kLibraries})
      append_flags(flags, *part);
    return run(rewritten, output(), flags);
  }

  /// Returns the files that a whole file included, apart from our own.
  FileHashes included_files() const {
    FileHashes files = hash_prerequisites(read_bytes(rule(), kMaxCodeBytes), {});
    std::erase_if(files, [&](const auto& file) {
      return file.first.starts_with((folder_.path() / "").string());
    });
    return files;
  }

 private:
  Path rule() const { return folder_.path() / "kernel.d"; }
  Path include_folder() const { return folder_.path() / "include"; }

  Path write(std::string_view name, std::string_view text) const {
    Path path = folder_.path() / name;
    replace_file(path, text, Durability::survives_kill);
    return path;
  }

  CommandResult run(const Path& input, const Path& result, const Flags& flags) const {
    // Our include folder comes first, because the user's may be a vendor's own.
    Flags command{executable_, input, "-o", result, "-I", include_folder()};
    append_flags(command, kOptions);
    append_flags(command, request_.sanitize ? kSanitizingOptions : kPlainOptions);
    append_flags(command, kGarbageCollection);
    append_flags(command, user_flags(request_.code));
    append_flags(command, flags);
    return run_command(std::move(command));
  }

  std::string executable_;
  const CompileRequest& request_;
  ScratchFolder folder_;
};

}  // namespace

CpuCompiler::CpuCompiler()
    : executable_(std::getenv("HIPTUNE_CXX") != nullptr ? std::getenv("HIPTUNE_CXX") : "g++") {}

std::string CpuCompiler::identity() const {
  const CommandResult version = run_command({executable_, "--version"});
  if (version.status != 0) {
    throw Error(fmt::format("{} --version {}", executable_, describe_exit(version.status)));
  }
  return fmt::format("{} {} {} (headers {:.8})", split(version.output, '\n')[0],
                     fmt::join(kOptions, " "), fmt::join(kPlainOptions, " "),
                     device_headers_hash());
}

CompileResult CpuCompiler::compile(const CompileRequest& request) {
  const bool is_whole_file = request.compiler == CompilerKind::offline;
  Program program = program_for(request.code);
  const std::string exports = exports_of(program);
  const HostBuild build(executable_, request);

  CompileResult result;
  const Clock::time_point start = Clock::now();
  const CommandResult run =
      is_whole_file ? build.build_whole_file(exports) : build.build_kernels(exports);
  result.milliseconds = milliseconds_since(start);
  result.log = run.status == 0 ? run.output : with_explanation(run.output);
  if (WIFSIGNALED(run.status)) result.log += "error: the compiler " + describe_exit(run.status);
  if (run.status != 0) return result;

  program.code = read_bytes(build.output(), kMaxCodeBytes);
  // The prelude turns `__shared__` variables into thread-local ones.
  const std::size_t shared_bytes = request.sanitize ? Sanitizer::shared_bytes(program.code)
                                                    : ElfFile(program.code).thread_local_bytes();
  for (CompiledKernel& kernel : program.kernels) {
    // Only the sum over all kernels is known. The mean is a lower bound for the largest of them.
    kernel.resources.shared_bytes =
        static_cast<std::int64_t>(shared_bytes / program.kernels.size());
  }
  result.program = std::move(program);
  result.included_files = is_whole_file ? build.included_files() : find_included_files(request);
  return result;
}

}  // namespace hiptune
