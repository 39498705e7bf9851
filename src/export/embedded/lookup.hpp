// Tuned parameters, written by `hiptune db export`. Needs C++17 and nothing else.
//
//   if (const auto found = tuned::lookup("xgemm", "32", name, architecture, {{"m", m}, {"n", n}}))
//     compile(found.configured(source), found.number("TILE_M"));
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>

namespace tuned {

struct Size {
  std::string_view name;
  long long value;
};

/// A scalar argument of the kernel, such as beta.
struct Argument {
  std::string_view name;
  double value;
  double imaginary = 0;
};

struct Parameter {
  std::string_view name;
  /// As it follows a #define.
  std::string_view text;
  double number;
};

enum class Match { none, device, architecture, vendor, global };

struct Found {
  Match match = Match::none;
  bool exact_size = false;
  /// At the size and on the device where it was measured.
  double time_ms = 0;
  const Parameter* parameters = nullptr;
  int count = 0;
  /// Only nearest() finds a configuration that was not checked for such sizes.
  bool is_checked = false;

  explicit operator bool() const { return match != Match::none; }
  const Parameter* begin() const { return parameters; }
  const Parameter* end() const { return parameters + count; }

  double number(std::string_view name) const {
    for (const Parameter& parameter : *this) {
      if (parameter.name == name) return parameter.number;
    }
    throw std::out_of_range("no parameter " + std::string(name));
  }

  /// Returns the source with these values in place of its own. Where a header of its own, or the
  /// command line, sets a whole number otherwise, the result does not compile.
  std::string configured(std::string_view source) const {
    std::string text = macros() + "#line 1\n";
    for (bool drops = false, continues = false; !source.empty();) {
      const std::string_view line = source.substr(0, source.find('\n'));
      source.remove_prefix(std::min(line.size() + 1, source.size()));
      if (!continues) drops = sets_a_parameter(line);
      const std::size_t last = line.find_last_not_of('\r');
      continues = last != line.npos && line[last] == '\\';
      text.append(drops ? "" : line).append("\n");
    }
    for (const Parameter& parameter : *this) {
      if (parameter.text.find_first_not_of("0123456789") != parameter.text.npos) continue;
      text.append("static_assert(").append(parameter.name).append(" == ").append(parameter.text);
      text.append(", \"a header has its own value of a tuned parameter\");\n");
    }
    return text;
  }

  /// A #define in the source would override these, so configured() is the safer way.
  std::string macros() const {
    std::string text;
    for (const Parameter& parameter : *this)
      text.append("#define ")
          .append(parameter.name)
          .append(" ")
          .append(parameter.text)
          .append("\n");
    return text;
  }

 private:
  bool sets_a_parameter(std::string_view line) const {
    const auto next_word = [&line] {
      line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
      const std::string_view word =
          line.substr(0, line.substr(0, 1) == "#" ? 1 : line.find_first_of(" \t\r(/\\"));
      line.remove_prefix(word.size());
      return word;
    };
    if (next_word() != "#") return false;
    if (const std::string_view word = next_word(); word != "define" && word != "undef")
      return false;
    return std::any_of(begin(), end(),
                       [name = next_word()](const Parameter& one) { return one.name == name; });
  }
};

namespace detail {

/// Drops features such as `:xnack-`. The device that runs sm_90a is an sm_90.
inline std::string_view plain_architecture(std::string_view name) {
  name = name.substr(0, name.find(':'));
  if (name.substr(0, 3) == "sm_" && (name.back() == 'a' || name.back() == 'f'))
    name.remove_suffix(1);
  return name;
}

constexpr int kMostSizes = 32;

/// What the kernels' constraints read, with Python's arithmetic.
struct Sizes {
  double at[kMostSizes];
  bool failed;

  double fail() {
    failed = true;
    return 1;
  }
  double divide(double a, double b) { return b == 0 ? fail() : a / b; }
  double modulo(double a, double b) { return a - std::floor(divide(a, b)) * b; }
  bool in_range(double a, double start, double stop, double step) {
    const double steps = divide(a - start, step);
    return steps >= 0 && steps == std::floor(steps) && steps < divide(stop - start, step);
  }
};

inline long long whole(double number) { return std::llround(number); }

template <class T>
struct List {
  const T* first;
  int count;

  const T* begin() const { return first; }
  const T* end() const { return first + count; }
};

/// The multiples of `step` from `low` to `high`.
struct Range {
  long long low, high, step;
};

struct Pick {
  bool (*suits)(Sizes&);
  List<Parameter> parameters;
  double time_ms;
  /// Set if the configuration failed at another size.
  bool exact_size_only;
  /// For each of its passes, the range that this covers of each size.
  List<List<Range>> coverage;
};

struct Point {
  Match match;
  List<double> sizes;
  List<Pick> picks;
};

struct DeviceRecords {
  /// An empty one stands for any. An architecture that ends in * stands for those that start so.
  std::string_view device, architecture;
  /// For a named device, 0 serves a caller who gives no number, and -1 serves any caller.
  int compute_units;
  List<double> smallest_sizes;
  List<Point> points;

  bool serves(std::string_view name, std::string_view kind, int units) const {
    if (!device.empty()) {
      return name == device && (kind.empty() || kind == architecture) &&
             (compute_units == units || compute_units == -1);
    }
    if (architecture.empty() || architecture == kind) return true;
    const std::size_t last = architecture.size() - 1;
    return architecture[last] == '*' && kind.substr(0, last) == architecture.substr(0, last);
  }
};

/// Holds the records that have these arguments.
struct Variant {
  List<Argument> arguments;
  List<DeviceRecords> devices;

  bool has(const Argument& wanted) const {
    // An application's float 0.1f is not the double 0.1 that was tuned, but it is the same
    // argument.
    const auto same = [](double a, double b) {
      return a == b || a == double{static_cast<float>(b)};
    };
    return std::any_of(arguments.begin(), arguments.end(), [&](const Argument& own) {
      return own.name == wanted.name && same(wanted.value, own.value) &&
             same(wanted.imaginary, own.imaginary);
    });
  }
};

/// A kernel has one of these for each set of size names, with the newest first.
struct Kernel {
  std::string_view name, precision;
  List<std::string_view> size_names;
  /// A bit is set for each size that must match.
  unsigned long long choices;
  List<Variant> variants;

  int place_of(std::string_view size) const {
    return static_cast<int>(std::find(size_names.begin(), size_names.end(), size) -
                            size_names.begin());
  }
};

// THE DATA

inline double distance(const Point& point, const Sizes& all, unsigned long long given) {
  double product = 1;
  for (int i = 0; given >> i != 0; ++i) {
    const double held = point.sizes.first[i];
    if ((given >> i & 1) != 0)
      product *= std::max(all.at[i], held) / std::max(std::min(all.at[i], held), 1.0);
  }
  return product;
}

inline bool is_same_case(const Point& point, const Sizes& all, unsigned long long choices) {
  for (int i = 0; choices >> i != 0; ++i) {
    if ((choices >> i & 1) != 0 && point.sizes.first[i] != all.at[i]) return false;
  }
  return true;
}

/// Returns the entry that has just these sizes, or else the first that has them among others.
inline const Kernel* kernel_for(std::string_view name, std::string_view precision,
                                std::initializer_list<Size> sizes) {
  const Kernel* wider = nullptr;
  for (const Kernel& kernel : kKernels) {
    if (kernel.name != name || kernel.precision != precision ||
        std::any_of(sizes.begin(), sizes.end(), [&](const Size& size) {
          return kernel.place_of(size.name) == kernel.size_names.count || size.value < 1;
        }))
      continue;
    if (static_cast<int>(sizes.size()) == kernel.size_names.count) return &kernel;
    if (wider == nullptr) wider = &kernel;
  }
  return wider;
}

inline bool is_covered(const Pick& pick, const Kernel& kernel, std::initializer_list<Size> sizes) {
  return std::any_of(pick.coverage.begin(), pick.coverage.end(), [&](const List<Range>& ranges) {
    return std::all_of(sizes.begin(), sizes.end(), [&](const Size& size) {
      const Range& range = ranges.first[kernel.place_of(size.name)];
      return range.low <= size.value && size.value <= range.high && size.value % range.step == 0;
    });
  });
}

inline Found find(const Kernel& kernel, const DeviceRecords& records,
                  std::initializer_list<Size> sizes, bool must_be_checked) {
  Sizes all;
  std::copy(records.smallest_sizes.begin(), records.smallest_sizes.end(), all.at);
  unsigned long long given = 0;
  for (const Size& size : sizes) {
    const int place = kernel.place_of(size.name);
    all.at[place] = static_cast<double>(size.value);
    given |= 1ULL << place;
  }
  const auto found_at = [&](const Point& point) -> Found {
    const bool exact = std::equal(point.sizes.begin(), point.sizes.end(), all.at);
    for (const Pick& pick : point.picks) {
      all.failed = false;
      if ((pick.exact_size_only && !exact) ||
          (must_be_checked && !is_covered(pick, kernel, sizes)) || !pick.suits(all) || all.failed)
        continue;
      return {point.match,           exact,          pick.time_ms, pick.parameters.first,
              pick.parameters.count, must_be_checked};
    }
    return {};
  };
  // Constraints cost more than distances, so the first pass finds only the nearest point.
  Found found;
  for (const bool tries_each : {false, true}) {
    std::tuple<Match, double> best{Match::global, HUGE_VAL};
    const Point* nearest = nullptr;
    for (const Point& point : records.points) {
      if (point.match > std::get<Match>(best)) break;
      if (!is_same_case(point, all, given & kernel.choices)) continue;
      const std::tuple<Match, double> rank{point.match, distance(point, all, given)};
      if (rank >= best || (tries_each && !found_at(point))) continue;
      best = rank;
      nearest = &point;
    }
    if (nearest == nullptr || (found = found_at(*nearest))) break;
  }
  return found;
}

inline Found look_up(std::string_view kernel, std::string_view precision, std::string_view device,
                     std::string_view architecture, std::initializer_list<Size> sizes,
                     std::initializer_list<Argument> arguments, int compute_units,
                     bool must_be_checked) {
  architecture = plain_architecture(architecture);
  const Kernel* const entry = kernel_for(kernel, precision, sizes);
  if (entry == nullptr) return {};
  for (const Variant& variant : entry->variants) {
    if (!std::all_of(arguments.begin(), arguments.end(),
                     [&](const Argument& argument) { return variant.has(argument); }))
      continue;
    for (const DeviceRecords& records : variant.devices) {
      if (records.serves(device, architecture, compute_units))
        return find(*entry, records, sizes, must_be_checked);
    }
  }
  return {};
}

}  // namespace detail

/// Finds the nearest configuration that has passed at sizes which cover these, or else nothing.
///
/// `precision` is "16", "bf16", "32", "64", "3232" or "6464". `device` and `architecture` are as
/// the runtime gives them, or empty. Nothing is found for an unknown kernel or size. A record must
/// have the given `arguments`, and `compute_units` tells a partition from the whole device.
inline Found lookup(std::string_view kernel, std::string_view precision, std::string_view device,
                    std::string_view architecture, std::initializer_list<Size> sizes,
                    std::initializer_list<Argument> arguments = {}, int compute_units = 0) {
  return detail::look_up(kernel, precision, device, architecture, sizes, arguments, compute_units,
                         true);
}

/// Where lookup() finds nothing, this takes the nearest configuration that meets the constraints.
/// The configuration may be wrong at these sizes, so check its results.
inline Found nearest(std::string_view kernel, std::string_view precision, std::string_view device,
                     std::string_view architecture, std::initializer_list<Size> sizes,
                     std::initializer_list<Argument> arguments = {}, int compute_units = 0) {
  const Found checked =
      lookup(kernel, precision, device, architecture, sizes, arguments, compute_units);
  return checked ? checked
                 : detail::look_up(kernel, precision, device, architecture, sizes, arguments,
                                   compute_units, false);
}

}  // namespace tuned
