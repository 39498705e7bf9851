#ifdef HIPTUNE_NVIDIA
#include "backends/hip/hiprtc_on_nvrtc.hpp"
#else
#include <hip/hiprtc.h>
#endif

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "backends/hip/unique.hpp"
#include "backends/hip/vendor.hpp"
#include "backends/included_files.hpp"
#include "support/clock.hpp"

namespace hiptune {
namespace {

void check(hiprtcResult result, std::string_view call) {
  if (result == HIPRTC_SUCCESS) return;
  throw Error(fmt::format("{}: {}", call.substr(0, call.find('(')), hiprtcGetErrorString(result)));
}
#define HIPRTC_CHECK(call) check(call, #call)

hiprtcResult destroy(hiprtcProgram program) { return hiprtcDestroyProgram(&program); }
using UniqueProgram = Unique<hiprtcProgram, destroy>;

/// The program gets one header, if that has a name.
UniqueProgram create_program(const std::string& source, const char* header_name,
                             const std::string& header) {
  hiprtcProgram handle = nullptr;
  const char* text = header.c_str();
  const bool has_header = header_name != nullptr;
  HIPRTC_CHECK(hiprtcCreateProgram(&handle, source.c_str(), "kernel.hip", has_header ? 1 : 0,
                                   has_header ? &text : nullptr,
                                   has_header ? &header_name : nullptr));
  return UniqueProgram(handle);
}

std::string log_of(hiprtcProgram program) {
  std::size_t size = 0;
  HIPRTC_CHECK(hiprtcGetProgramLogSize(program, &size));
  // Versions differ on whether the size counts the terminating null.
  std::string log(size + 1, '\0');
  if (size > 0) HIPRTC_CHECK(hiprtcGetProgramLog(program, log.data()));
  log.resize(log.find('\0'));
  return log;
}

/// Older versions of hiprtc take a kernel's name only without the ampersand.
std::string name_expression(const std::string& kernel) {
  return start_of_parameter_list(kernel) == kernel.size() ? kernel : address_expression(kernel);
}

Program program_of(hiprtcProgram handle, const CompileRequest& request, const std::string& log) {
  Program program;
  std::size_t size = 0;
  HIPRTC_CHECK(hiprtcGetCodeSize(handle, &size));
  program.code.resize(size);
  HIPRTC_CHECK(hiprtcGetCode(handle, program.code.data()));
  for (const std::string& name : request.code.kernels) {
    const char* lowered = nullptr;
    const bool known =
        hiprtcGetLoweredName(handle, name_expression(name).c_str(), &lowered) == HIPRTC_SUCCESS;
    const std::string symbol = known ? lowered : vendor::find_kernel_symbol(name, program.code);
    program.kernels.push_back(vendor::describe_kernel(name, symbol, program.code, log));
  }
  for (const std::string& name : request.code.variables) {
    const char* symbol = nullptr;
    HIPRTC_CHECK(hiprtcGetLoweredName(handle, ('&' + name).c_str(), &symbol));
    program.variables[name] = symbol;
  }
  return program;
}

class HipCompiler : public Compiler {
 public:
  std::string identity() const override {
    int major = 0;
    int minor = 0;
    HIPRTC_CHECK(hiprtcVersion(&major, &minor));
    // hiprtcVersion has said 9.0 for years, so the library's file tells releases apart.
    // The first program makes it load its other libraries.
    const UniqueProgram first = create_program(" ", nullptr, "");
    const std::vector<std::string> options = vendor::compile_options({});
    return fmt::format("{} {}.{} ({}{}) {}{}", vendor::kCompilerName, major, minor,
                       file_identity(vendor::library_file()), vendor::other_libraries(),
                       fmt::join(options.begin() + 1, options.end(), " "),
                       vendor::environment_options());
  }

  CompileResult compile(const CompileRequest& request) override {
    const bool tries_lean =
        lean_ && !request.code.includes_libraries && !request.code.includes_other_files;
    CompileResult result = compile_once(request, vendor::kResourceReportOption, tries_lean);
    // Only the whole header can show that the fault is the source's.
    has_lean_worked_ = has_lean_worked_ || (tries_lean && result.program);
    if (!result.program && tries_lean) {
      result = compile_once(request, vendor::kResourceReportOption, false);
      if (result.program && !has_lean_worked_) lean_.reset();
    }
    // NVRTC's log holds either the assembler's report or its errors, never both. A second
    // compilation without the report gets the errors.
    if (!result.program && result.log.find("error") == std::string::npos) {
      result.log = compile_once(request, nullptr, false).log;
    }
    if (!result.program) result.log += vendor::advice_for(result.log);
    if (result.program) result.included_files = find_included_files(request);
    return result;
  }

 private:
  CompileResult compile_once(const CompileRequest& request, const char* extra_option,
                             bool is_lean) const {
    const Clock::time_point start = Clock::now();
    const std::string text = request.wave_size_macro() + request.code.source;
    std::vector<std::string> options = with_user_options(
        vendor::compile_options(request.architecture), request.code, vendor::translate_option);
    vendor::fit_to_headers(request.code, scratch_.path(), options);
    const UniqueProgram program =
        is_lean ? create_program(text, header_->name, lean_header_for(request.code, options))
                : create_program(text, nullptr, "");
    hiprtcProgram handle = program.get();
    for (const std::string& name : request.code.kernels) {
      HIPRTC_CHECK(hiprtcAddNameExpression(handle, name_expression(name).c_str()));
    }
    for (const std::string& name : request.code.variables) {
      HIPRTC_CHECK(hiprtcAddNameExpression(handle, ('&' + name).c_str()));
    }
    std::vector<const char*> pointers;
    pointers.reserve(options.size());
    for (const std::string& option : options) pointers.push_back(option.c_str());
    if (extra_option != nullptr) pointers.push_back(extra_option);

    CompileResult result;
    const hiprtcResult status =
        hiprtcCompileProgram(handle, static_cast<int>(pointers.size()), pointers.data());
    result.milliseconds = milliseconds_since(start);
    result.log = log_of(handle);
    if (status != HIPRTC_SUCCESS) {
      if (result.log.empty()) result.log = hiprtcGetErrorString(status);
      return result;
    }
    try {
      result.program = program_of(handle, request, result.log);
    } catch (const InputError& error) {
      result.log = error.what();
    }
    return result;
  }

  std::string lean_header_for(const Code& code, std::vector<std::string>& options) const {
    const std::string words = fmt::format("{}\n{}\n{}", code.source, fmt::join(code.kernels, " "),
                                          fmt::join(code.options, " "));
    LeanHeader::Excerpt excerpt = lean_->needed_by(words);
    vendor::fit_to_excerpt(excerpt, options);
    // The doctor learns from this macro which header is in use.
    return excerpt.text + "#define HIPTUNE_LEAN_HEADER\n";
  }

  ScratchFolder scratch_;
  bool has_lean_worked_ = false;
  /// Parsing the whole of it would be most of a small compile.
  std::optional<vendor::BuiltInHeader> header_ = vendor::replaceable_header();
  std::unique_ptr<LeanHeader> lean_ =
      header_ ? std::make_unique<LeanHeader>(header_->text) : nullptr;
};

}  // namespace

Path vendor::library_file() {
  Dl_info library{};
  if (::dladdr(reinterpret_cast<void*>(hiprtcVersion), &library) == 0) {
    throw Error("cannot find the compiler's library");
  }
  return std::filesystem::canonical(library.dli_fname);
}

std::unique_ptr<Compiler> make_compiler(CompilerKind kind) {
  if (kind == CompilerKind::offline) return make_offline_compiler();
  return std::make_unique<HipCompiler>();
}

}  // namespace hiptune
