#include "builtin/sparse/spmv_host.hpp"

#include <algorithm>
#include <cmath>

#include "support/clock.hpp"
#include "support/figures.hpp"
#include "support/parallel.hpp"

namespace hiptune::sparse {
namespace {

using Wide = std::complex<long double>;

constexpr double kMostKeptMegabytes = 2000;
/// One matrix is for the tuned size, and one for the size that is also checked.
constexpr std::size_t kMostKeptMatrices = 2;

StorageFormat storage_of(const Scope& scope, std::int64_t precision) {
  const auto number = [&](const char* name) { return scope.at(name).integer(); };
  const std::string& format = scope.at("FORMAT").text();
  return {format,
          number("SIDE"),
          number("SLICE"),
          format == "csr_balanced" ? number("BLOCK") * number("ITEMS") : 0,
          number("INDEX_BITS"),
          number("BASE"),
          precision};
}

Wide scalar_of(const Value& value) {
  return value.is_list() ? Wide(value.list()[0].number(), value.list()[1].number())
                         : Wide(value.number());
}

template <class T>
void multiply_as(const Matrix& matrix, const HostCall& call) {
  const std::span<T> x = call.buffer<T>("x");
  const std::span<T> y = call.buffer<T>("y");
  const std::span<double> scales = call.scales("y");
  const Wide alpha = scalar_of(call.value("alpha"));
  const Wide beta = scalar_of(call.value("beta"));
  const auto multiply_row = [&](std::int64_t row) {
    Wide sum = 0;
    long double squares = 0;
    for (std::int64_t at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
      const Wide term = Wide(matrix.values[at]) * Wide(x[matrix.indices[at]]);
      sum += term;
      squares += std::norm(term);
    }
    const Wide kept = beta * Wide(y[row]);
    const Wide result = alpha * sum + kept;
    // Rounding errors follow the row's own terms and its length, however much of it cancels.
    scales[row] = static_cast<double>(
        std::sqrt((std::norm(alpha) * squares + std::norm(kept) + std::norm(result)) *
                  static_cast<long double>(matrix.length(row) + 2)));
    if constexpr (std::is_floating_point_v<T>) {
      y[row] = static_cast<T>(result.real());
    } else {
      y[row] = T(result);
    }
    if (!std::isfinite(std::abs(y[row])))
      throw std::invalid_argument(
          fmt::format("row {} of the product overflows; choose a wider precision", row + 1));
  };
  in_parallel(matrix.rows, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row) multiply_row(row);
  });
}

}  // namespace

const Matrix& SpmvHost::matrix(std::int64_t rows) {
  const auto found = std::ranges::find(matrices_, rows, &Matrix::rows);
  if (found == matrices_.end()) {
    matrices_.push_front(source_(rows));
  } else {
    matrices_.splice(matrices_.begin(), matrices_, found);
  }
  if (matrices_.size() > kMostKeptMatrices) matrices_.pop_back();
  return matrices_.front();
}

const Preparation& SpmvHost::converted(const Key& key) {
  const auto found =
      std::ranges::find(conversions_, key, &decltype(conversions_)::value_type::first);
  if (found != conversions_.end()) {
    conversions_.splice(conversions_.begin(), conversions_, found);
    return found->second;
  }
  std::optional<Preparation> csr;
  if (StorageFormat plain = key.second; std::exchange(plain.chunk, 0) > 0) {
    plain.format = "csr";
    csr = converted({key.first, plain});
  }
  double kept = 0;
  conversions_.remove_if([&](const auto& conversion) {
    return (kept += costs_[conversion.first].megabytes) > kMostKeptMegabytes;
  });
  const Matrix& source = matrix(key.first);
  const Clock::time_point start = Clock::now();
  const Preparation& made =
      conversions_
          .emplace_front(key, csr ? with_chunks(std::move(*csr), source, key.second)
                                  : convert(source, key.second))
          .second;
  Cost& cost = costs_[key] = {0, milliseconds_since(start)};
  for (const auto& [name, data] : made.inputs)
    cost.megabytes += 1e-6 * static_cast<double>(data.bytes().size());
  return made;
}

Preparation SpmvHost::prepare(const Scope& scope) {
  return converted(
      {scope.at("rows").integer(), storage_of(scope, scope.at("precision").integer())});
}

void SpmvHost::multiply(const HostCall& call) {
  const Matrix& own = matrix(call.value("rows").integer());
  switch (call.value("precision").integer()) {
    case 32:
      return multiply_as<float>(own, call);
    case 64:
      return multiply_as<double>(own, call);
    case 3232:
      return multiply_as<std::complex<float>>(own, call);
    default:
      return multiply_as<Number>(own, call);
  }
}

std::vector<std::string> SpmvHost::summary(const Results& results) {
  const auto format_of = [](const Trial& trial) {
    return std::ranges::find(trial.parameters, "FORMAT", &Assignment::value_type::first)
        ->second.text();
  };
  std::vector<Trial> trials = results.trials;
  std::ranges::stable_sort(trials, {},
                           [](const Trial& trial) { return trial.time_ms().value_or(HUGE_VAL); });
  const auto csr = std::ranges::find_if(
      trials, [&](const Trial& trial) { return trial.time_ms() && format_of(trial) == "csr"; });
  std::vector<std::string> lines{
      "The best of each format in the search, and what it costs to convert to it on the host:"};
  std::vector<std::string> seen;
  for (const Trial& trial : trials) {
    const std::string format = format_of(trial);
    if (std::ranges::count(seen, format) > 0) continue;
    seen.push_back(format);
    if (!trial.time_ms()) {
      lines.push_back(fmt::format("{:>15}: {}: {}", format, name_of(trial.status), trial.message));
      continue;
    }
    const Key key{
        results.run.sizes[0].second.integer(),
        storage_of({trial.parameters.begin(), trial.parameters.end()}, results.run.precision.code)};
    if (!costs_.contains(key)) converted(key);
    const auto [megabytes, converting] = costs_[key];
    std::string& line = lines.emplace_back(fmt::format(
        "{:>15}: {} ms, {} MB", format, significant(*trial.time_ms()), significant(megabytes)));
    if (format == "csr") continue;
    line += fmt::format(", {} ms to convert", significant(converting));
    if (csr == trials.end()) continue;
    const double gain = *csr->time_ms() - *trial.time_ms();
    line += gain > 0 ? ", which pays after " + counted(std::ceil(converting / gain), "product")
                     : ", which never pays";
  }
  return lines;
}

}  // namespace hiptune::sparse
