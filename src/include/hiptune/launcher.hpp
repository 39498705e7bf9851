// Runs a problem's tuned kernels in an application. docs/launcher.md has examples.
#pragma once

#include <complex>

#include "hiptune/application_device.hpp"
#include "hiptune/database.hpp"
#include "hiptune/session.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// A number or a device pointer, as the application passes it to a Launcher.
struct LaunchArgument {
  enum class Kind { integer, unsigned_integer, real, complex, pointer };

  template <std::integral T>
  LaunchArgument(T value)
      : kind(std::is_signed_v<T> ? Kind::integer : Kind::unsigned_integer),
        integer(static_cast<std::int64_t>(value)),
        number(static_cast<double>(value)) {}
  template <std::floating_point T>
  LaunchArgument(T value) : kind(Kind::real), number(static_cast<double>(value)) {}
  template <class T>
  LaunchArgument(std::complex<T> value) : kind(Kind::complex), number(value) {}
  template <class T>
  LaunchArgument(T* address)
      : kind(Kind::pointer),
        pointer(address),
        is_const(std::is_const_v<T>),
        element_type(type_of<std::remove_cv_t<T>>()) {
    if constexpr (!std::is_void_v<T>) element_bytes = sizeof(T);
  }

  Kind kind;
  std::int64_t integer = 0;
  std::complex<double> number = {};
  const void* pointer = nullptr;
  bool is_const = false;
  /// Empty for a pointer to void, or to a type such as __half that C++ itself lacks.
  std::optional<ElementType> element_type = {};
  std::size_t element_bytes = 0;
  /// Only for an array (see Problem::array). Strides count elements, and only a strided array needs
  /// them.
  std::span<const std::int64_t> shape = {};
  const std::int64_t* strides = nullptr;
  /// For any other buffer: the bytes that it holds, if known. One that is too short is refused.
  std::optional<std::int64_t> bytes = {};

 private:
  template <class T>
  static constexpr std::optional<ElementType> type_of() {
    if (std::is_same_v<T, float>) return ElementType::float32;
    if (std::is_same_v<T, double>) return ElementType::float64;
    if (std::is_same_v<T, std::complex<float>>) return ElementType::complex64;
    if (std::is_same_v<T, std::complex<double>>) return ElementType::complex128;
    if (std::is_same_v<T, std::int32_t>) return ElementType::int32;
    if (std::is_same_v<T, std::uint32_t>) return ElementType::uint32;
    if (std::is_same_v<T, std::int64_t>) return ElementType::int64;
    if (std::is_same_v<T, std::uint64_t>) return ElementType::uint64;
    return std::nullopt;
  }
};

/// Says what a launcher does with a call whose key has no winner. docs/launcher.md has the details.
enum class WhenUntuned {
  /// Checks the nearest winners once, and falls back on the baseline.
  use_nearest,
  /// Checks nothing, and so runs a configuration that has passed before, or else the baseline.
  use_default,
  /// The call waits for a search.
  tune_now,
  /// Goes on as with `use_nearest`, and switches once a search has found a winner.
  tune_in_background,
};
template <>
inline constexpr std::array<std::string_view, 4> kNames<WhenUntuned>{
    "use_nearest", "use_default", "tune_now", "tune_in_background"};

/// What a launcher's reference function works on.
struct ReferenceCall {
  std::span<const LaunchArgument> arguments;
  /// A copy of each buffer by its name, with the same strides, and from its lowest address on.
  const std::map<std::string, SharedMemory>& copies;
  /// Set for the first run of a search or a check, which is on the call's own data.
  bool is_first = false;
};

struct LauncherOptions {
  /// Winners and verdicts are looked up here, and the launcher adds its own. Without a database,
  /// they go to the cache. A built-in tuner also has the records that come with hiptune.
  std::optional<std::filesystem::path> database = {};
  WhenUntuned when_untuned = WhenUntuned::use_nearest;
  /// Names the sizes, scalars and buffers that a call passes, in order. By default these are the
  /// problem's arguments, less those that follow from the others.
  std::vector<std::string> signature = {};
  /// Gives the precision, the sizes and scalars that no call passes, and how to search. Observers
  /// are called on the thread that searches.
  Options tuning = {};
  /// Gives the backend, the cache and the number of workers. The device is the caller's.
  SessionOptions session = {};
  /// A pointer that is not a multiple of this is refused. Any other is checked as it is aligned.
  std::size_t alignment = 16;

  /// Replaces `alignment` for the buffers that it names.
  std::map<std::string, std::size_t> alignments = {};
  /// Expressions of the sizes. Calls on which all agree share a search. An array's name stands for
  /// its shape. By default the key is all sizes.
  std::optional<std::vector<std::string>> key = {};
  /// Takes the place of the problem's reference, and leaves the right results in the copies. It
  /// runs on the calling thread, only under `tune_now` or in tune(), and returns why it failed, if
  /// it did. See also HostCode::reference_identity.
  std::function<std::string(const ReferenceCall&)> reference = {};
  /// If false, a database that is missing or damaged gets a warning in place of an InputError.
  bool requires_database = true;
  /// Gets each warning once, on the calling thread. By default they go to standard error.
  std::function<void(const std::string&)> on_warning = {};
  /// Is called where a check's copies do not fit the device, to free what an allocator only caches.
  std::function<void()> on_low_memory = {};
};

/// The configuration that a launcher runs for a call.
struct LaunchChoice {
  enum class Origin { default_configuration, record, search };

  Assignment parameters = {};
  Origin origin = Origin::default_configuration;
  /// True if it comes from a search for this key, on this device and under the present problem.
  bool is_tuned = false;
  /// Where a record or a search measured it.
  MatchLevel level = MatchLevel::global;
  bool exact_size = false;
  bool source_is_current = false;
  /// True if it has passed for this call against a reference, and not just against the baseline.
  bool verified = false;
  std::optional<double> time_ms = {};
  /// Says all of this in one line, with the reason if a record or a search was of no use.
  std::string description = {};
  /// False only for a baseline that runs where no check may be made.
  bool is_checked = false;
  std::vector<std::string> warnings = {};
};

/// Returns what a launcher with these options takes after the stream.
HIPTUNE_EXPORT std::vector<KernelParameter> launcher_parameters(
    const Problem& problem, const LauncherOptions& options = {});

/// Any number of threads may call one launcher, on any devices and streams.
class Launcher {
 public:
  /// Throws InputError for a fault in the problem, the options or the database.
  explicit Launcher(const Problem& problem, const LauncherOptions& options = {});
  Launcher(Launcher&&) noexcept;
  Launcher& operator=(Launcher&&) noexcept;
  /// Cancels any search, and waits for the devices that it has used.
  ~Launcher();

  /// Queues the launches on a hipStream_t or cudaStream_t of the calling thread's current device.
  /// The cpu backend runs them at once, on host memory. The result lives as long as the launcher.
  template <class... Arguments>
  const LaunchChoice& operator()(void* stream, Arguments... arguments) {
    const std::array<LaunchArgument, sizeof...(Arguments)> all{LaunchArgument(arguments)...};
    return launch(stream, all);
  }
  const LaunchChoice& launch(void* stream, std::span<const LaunchArgument> arguments);
  /// Returns what launch() would run, after any search or check that this needs.
  const LaunchChoice& choose(void* stream, std::span<const LaunchArgument> arguments);
  /// For a problem with an ExternalCompiler: returns what choose() has returned for a call that
  /// covers this one, at the cost of a warm launch, or else null.
  const LaunchChoice* known_choice(void* stream, std::span<const LaunchArgument> arguments);
  /// Searches now, and changes no argument. Later calls use the winner. The options replace the
  /// launcher's own, but for the precision, the sizes, the scalars and the backend.
  Results tune(void* stream, std::span<const LaunchArgument> arguments, Options options = {},
               const std::optional<SessionOptions>& session = {});

  /// Counts the checks that it has made outside of searches.
  std::size_t checks() const;
  /// Returns the names of what a call passes after the stream.
  const std::vector<std::string>& signature() const;
  Backend backend() const;
  /// Returns once no search is running or waiting. The next calls then use the winners.
  void wait_for_tuning();

 private:
  class State;
  class StateOfProcess;
  std::unique_ptr<StateOfProcess> state_;
};

}  // namespace hiptune
