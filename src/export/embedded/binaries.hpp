
// The compiled kernels and their launches. These need only the HIP runtime or the CUDA driver.
//
//   const tuned::Binary* binary = tuned::binary_for(found, "scale", "32", architecture);
//   hipModuleLoadData(&module, binary->code);
//   for (tuned::Launch& launch : binary->launches({{"n", n}})) {
//     hipModuleGetFunction(&kernel, module, launch.symbol);
//     hipModuleLaunchKernel(kernel, launch.grid[0], launch.grid[1], launch.grid[2],
//     launch.block[0],
//                           launch.block[1], launch.block[2], launch.shared_bytes, stream,
//                           launch.arguments({{"x", &x}, {"y", &y}}).data(), nullptr);
//   }
#include <array>
#include <cstdint>
#include <vector>

namespace tuned {

struct Operand {
  std::string_view name;
  /// A scalar has its bytes here. For a buffer this is empty, and the caller gives the pointer.
  std::string bytes;
  /// The size that a buffer must have. For a workspace, only the header knows it.
  double buffer_bytes;
};

struct Launch {
  const char* symbol;
  std::array<unsigned, 3> grid, block;
  unsigned shared_bytes;
  std::vector<Operand> operands;

  /// Takes the address of each buffer's pointer, and of any scalar that is to replace the
  /// problem's.
  std::vector<void*> arguments(std::initializer_list<std::pair<std::string_view, void*>> given) {
    std::vector<void*> all;
    for (Operand& operand : operands) {
      const auto own = std::find_if(given.begin(), given.end(),
                                    [&](const auto& entry) { return entry.first == operand.name; });
      if (own == given.end() && operand.bytes.empty())
        throw std::invalid_argument("the launch needs the buffer " + std::string(operand.name));
      all.push_back(own == given.end() ? operand.bytes.data() : own->second);
    }
    return all;
  }
};

struct Binary {
  std::string_view kernel, precision, architecture, macros;
  const char* code;
  detail::List<Size> default_sizes;
  void (*add_launches)(detail::Sizes&, std::vector<Launch>&);

  /// A size that is left out has the problem's default. Throws where a formula fails at the sizes.
  std::vector<Launch> launches(std::initializer_list<Size> sizes) const {
    detail::Sizes all{};
    for (const Size& size : default_sizes)
      all.at[&size - default_sizes.begin()] = double(size.value);
    for (const Size& size : sizes) {
      const Size* const own = std::find_if(default_sizes.begin(), default_sizes.end(),
                                           [&](const Size& one) { return one.name == size.name; });
      if (own == default_sizes.end()) throw std::out_of_range("no size " + std::string(size.name));
      all.at[own - default_sizes.begin()] = double(size.value);
    }
    std::vector<Launch> made;
    add_launches(all, made);
    if (all.failed) throw std::out_of_range("the code cannot be launched at these sizes");
    return made;
  }
};

namespace detail {

inline unsigned extent(double number, Sizes& sizes) {
  return static_cast<unsigned>(number >= 0 && number < 4294967296.0 ? number : sizes.fail());
}

template <class T>
std::string bytes_of(double number) {
  const T value = static_cast<T>(number);
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// An empty grid is nothing to do.
inline void add(std::vector<Launch>& launches, Launch launch) {
  if (std::count(launch.grid.begin(), launch.grid.end(), 0U) == 0)
    launches.push_back(std::move(launch));
}

// THE BINARIES

}  // namespace detail

/// Returns null where the header has no code of that configuration for that architecture.
inline const Binary* binary_for(const Found& found, std::string_view kernel,
                                std::string_view precision, std::string_view architecture) {
  const std::string macros = found.macros();
  for (const Binary& binary : detail::kBinaries) {
    if (found && binary.kernel == kernel && binary.precision == precision &&
        binary.macros == macros && binary.architecture == detail::plain_architecture(architecture))
      return &binary;
  }
  return nullptr;
}

}  // namespace tuned
