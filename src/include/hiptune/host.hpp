// What a problem's host functions are given and give back. They run in the tuner's own process.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hiptune/external_compiler.hpp"
#include "hiptune/value.hpp"

namespace HIPTUNE_EXPORT hiptune {

/// A buffer's content. Copies share it, and a worker gets the same content only once.
class Data {
 public:
  Data() = default;
  explicit Data(std::string bytes);
  template <class T>
  explicit Data(const std::vector<T>& elements)
      : Data(std::string(reinterpret_cast<const char*>(elements.data()),
                         elements.size() * sizeof(T))) {}
  /// Makes a placeholder for content that lies in another process.
  static Data known_as(std::string hash);
  /// Stands for memory that a worker opens by this handle. SharedMemory::as_data() makes one.
  static Data on_device(std::string handle, std::size_t size);

  explicit operator bool() const { return !hash_.empty(); }
  const std::string& hash() const { return hash_; }
  std::string_view bytes() const { return bytes_ ? *bytes_ : std::string_view(); }
  /// Set only for content on a device, whose bytes() are then its handle.
  std::optional<std::size_t> size_on_device() const { return size_on_device_; }

 private:
  std::string hash_;
  std::optional<std::size_t> size_on_device_;
  std::shared_ptr<const std::string> bytes_;
};

/// The arguments of a reference that runs on the host, at one of the sizes that are checked.
class HostCall {
 public:
  struct Buffer {
    std::size_t element_bytes = 0;
    std::string bytes;
    std::vector<double> scales = {};
  };

  HostCall(Scope values, std::map<std::string, Buffer>& buffers)
      : values_(std::move(values)), buffers_(buffers) {}

  /// Returns a scalar argument, a size, or a fact such as `precision`. Throws for another name.
  const Value& value(const std::string& name) const;

  /// Throws for an unknown name, or where T has not the size of the buffer's elements.
  template <class T>
  std::span<T> buffer(const std::string& name) const {
    std::string& bytes = bytes_of(name, sizeof(T));
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  /// Where a result's elements differ widely in size, the reference can give each a magnitude here.
  /// Its tolerance is then relative to that, and not to the typical magnitude of the whole buffer.
  std::span<double> scales(const std::string& name) const;

 private:
  std::string& bytes_of(const std::string& name, std::size_t element_bytes) const;

  Scope values_;
  std::map<std::string, Buffer>& buffers_;
};

/// Leaves the right results in the outputs and inouts.
using HostReference = std::function<void(const HostCall&)>;

/// A function that works on copies of the buffers which never leave the device. It serves only the
/// tuned size, on the one device that holds the copies.
struct DeviceCallback {
  enum class Kind {
    /// The function leaves the right results in the copies. It runs on every set of data.
    reference,
    /// The function judges the copies after a configuration has run, in place of a comparison.
    check
  };

  Kind kind = Kind::reference;
  /// The buffers of these names are copied to this SharedMemory before each call.
  std::map<std::string, Data> copies;
  /// Returns why the reference failed or the results are wrong, and otherwise nothing. Its work on
  /// the device must be over by then.
  std::function<std::string()> run;
};

/// What one configuration needs at one size, beyond what expressions can say.
struct Preparation {
  /// Unless empty, the configuration is pruned for this reason.
  std::string refusal;
  /// The expressions of launches, scalars and workspaces may read these further names.
  Assignment values;
  /// Holds the content of each prepared input that its launches use.
  std::map<std::string, Data> inputs;
};

/// Given the sizes, it returns values that are the same for all configurations.
using Deriver = std::function<Assignment(const Scope&)>;

/// Gets the sizes, the parameters, and the facts of the device and the precision.
using Preparer = std::function<Preparation(const Scope&)>;

struct Results;
/// Returns further lines for the summary and the results file.
using Summariser = std::function<std::vector<std::string>(const Results&)>;

/// What a problem has besides its file.
struct HostCode {
  HostReference reference;
  Preparer prepare;
  /// Lists the names in Preparation::values.
  std::vector<std::string> prepared_names;
  /// Holds what buffers start with, by the buffers' names.
  std::map<std::string, Data> contents;
  Deriver derive;
  std::vector<std::string> derived_names;
  Summariser summarise;
  std::optional<DeviceCallback> callback;
  /// Writes the source of one configuration and returns its path, for kernels that are generated.
  std::function<std::filesystem::path(const Assignment&)> generate_source;
  /// Stands for the code of a reference that is a function. Without it, a launcher trusts that
  /// function's verdicts only until the program is built anew.
  std::string reference_identity;
  /// Takes the place of hiptune's compilers and of the launch's expressions, for a launcher alone.
  std::optional<ExternalCompiler> compiler;

  bool has_functions() const {
    return reference || prepare || derive || summarise || callback || generate_source || compiler;
  }
};

}  // namespace hiptune
