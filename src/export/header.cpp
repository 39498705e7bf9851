// Writes a database as a C++ header.
#include <fmt/format.h>

#include <set>

#include "database/lookup_index.hpp"
#include "export/condition_code.hpp"
#include "export/string_literal.hpp"
#include "problem/compiler_options.hpp"
#include "support/embedded.hpp"

namespace hiptune {
namespace {

using Texts = std::vector<std::string>;

/// Returns each set of scalars that some group of the records has in common, with the smallest
/// first. The first set that covers a query's scalars then selects the same records as those do.
std::vector<Assignment> shared_scalars(const Records& records) {
  std::map<std::pair<std::size_t, std::string>, Assignment> sets;
  const auto insert = [&](const Assignment& set) {
    return sets.try_emplace({set.size(), describe(set)}, set).second;
  };
  for (const Record* record : records) {
    if (!insert(record->scalars)) continue;
    for (auto [order, common] : std::map(sets)) {
      std::erase_if(common, [&](const auto& scalar) {
        return std::ranges::count(record->scalars, scalar) == 0;
      });
      insert(common);
    }
  }
  std::vector<Assignment> ordered;
  ordered.reserve(sets.size());
  for (const auto& [order, set] : sets) ordered.push_back(set);
  return ordered;
}

class HeaderWriter {
 public:
  explicit HeaderWriter(const Database& database) : database_(database) {}

  std::string data() {
    Texts kernels;
    for (const auto& [key, record] : database_.records()) {
      if (database_.newest(record.kernel, record.precision) != &record) continue;
      for (const Family& family : families_of(database_, record)) kernels.push_back(kernel(family));
    }
    const std::string all = list("Kernel", kernels);
    return text_ + fmt::format("inline constexpr List<Kernel> kKernels{};", all);
  }

 private:
  /// Equal things are written once. Returns the name that takes the place of the @.
  std::string declare(const std::string& declaration) {
    const auto [entry, is_new] = names_.emplace(declaration, fmt::format("k{}", names_.size()));
    if (is_new)
      text_ += std::string(declaration).replace(declaration.find('@'), 1, entry->second) + '\n';
    return entry->second;
  }

  std::string list(std::string_view type, const Texts& items) {
    if (items.empty()) return "{nullptr, 0}";
    return fmt::format(
        "{{{}, {}}}",
        declare(fmt::format("inline constexpr {} @[] = {{{}}};", type, fmt::join(items, ", "))),
        items.size());
  }

  std::string numbers(const std::vector<std::int64_t>& sizes) {
    Texts items;
    for (const std::int64_t size : sizes) items.push_back(fmt::format("{}.0", size));
    return list("double", items);
  }

  std::string parameters(const Pick& pick) {
    Texts items;
    for (const auto& [name, value] : pick.record->parameters(*pick.row)) {
      items.push_back(fmt::format("{{{}, {}, {}}}", string_view_literal(name),
                                  string_view_literal(macro_text(value)),
                                  Value(value.is_number() ? value.number() : 0.0).literal()));
    }
    return list("Parameter", items);
  }

  /// A condition reads few parameters, so most picks repeat an earlier one's.
  const std::string& code_of(const Expression& condition, const Scope& scope, const Texts& sizes) {
    std::string read;
    for (const std::string& name : condition.names()) {
      const auto value = scope.find(name);
      read += (value == scope.end() ? "" : value->second.literal()) + '\n';
    }
    std::string& code = codes_[{&condition, read}];
    try {
      if (code.empty()) code = condition_code(condition, scope, sizes);
    } catch (const Error& error) {
      condition.fail(error.what());
    }
    return code;
  }

  std::string condition(const LookupIndex& index, const Pick& pick) {
    const Scope scope = index.scope_of(pick);
    std::string all = "true";
    for (const std::string& text : index.conditions_of(pick)) {
      auto parsed = parsed_.find(text);
      if (parsed == parsed_.end())
        parsed = parsed_.try_emplace(text, text, pick.record->title()).first;
      const std::string& code = code_of(parsed->second, scope, index.size_names());
      if (code == "false") return code;
      if (code != "true") all += " && " + code;
    }
    return all;
  }

  std::string coverage(const std::vector<Coverage>& passes) {
    Texts items;
    for (const Coverage& pass : passes) {
      Texts ranges;
      // The least 64-bit integer has no literal.
      for (const auto [low, high, step] : pass)
        ranges.push_back(fmt::format("{{{}, {}, {}}}", std::max(low, -INT64_MAX),
                                     std::max(high, -INT64_MAX), step));
      items.push_back(list("Range", ranges));
    }
    return list("List<Range>", items);
  }

  /// Leaves out those that could never be the first to suit.
  std::string picks(const LookupIndex& index, const Point& point) {
    Texts items;
    std::set<std::tuple<std::string, bool, std::string>> seen;
    for (const Pick& pick : index.picks_at(point)) {
      const std::string code = condition(index, pick);
      if (code == "false") continue;
      const std::string covered = coverage(index.coverage_of(pick));
      if (seen.contains({"true", false, covered}) ||
          !seen.emplace(code, pick.exact_size_only, covered).second)
        continue;
      const std::string suits =
          declare(fmt::format("inline bool @([[maybe_unused]] Sizes& s) {{ return {}; }}", code));
      items.push_back(fmt::format("{{{}, {}, {}, {}, {}}}", suits, parameters(pick),
                                  Value(pick.time_ms()).literal(), pick.exact_size_only, covered));
    }
    return list("Pick", items);
  }

  std::string device_records(const Family& family, const Query& query) {
    const LookupIndex index(family, query);
    Texts points;
    for (const Point& point : index.points()) {
      const std::string sizes = numbers(point.sizes);
      points.push_back(
          fmt::format("{{Match::{}, {}, {}}}", name_of(point.level), sizes, picks(index, point)));
    }
    const std::string smallest = numbers(index.smallest_sizes());
    return fmt::format("\n    {{{}, {}, {}, {}, {}}}", string_view_literal(query.device.device),
                       string_view_literal(query.device.architecture), query.device.compute_units,
                       smallest, list("Point", points));
  }

  std::string variant(const Family& family, const Records& timed, Query query) {
    Texts arguments;
    for (const auto& [name, value] : query.scalars) {
      const Value::List parts = value.is_list() ? value.list() : Value::List{value, 0};
      if (parts.size() != 2 || !std::ranges::all_of(parts, &Value::is_number)) continue;
      arguments.push_back(fmt::format("{{{}, {}, {}}}", string_view_literal(name),
                                      Value(parts[0].number()).literal(),
                                      Value(parts[1].number()).literal()));
    }
    Texts devices;
    const Records own = records_where(
        timed, [&](const Record& record) { return has_circumstances(record, query); });
    for (const DeviceQuery& device : LookupIndex::all_queries(own)) {
      query.device = device;
      devices.push_back(device_records(family, query));
    }
    const std::string argument_list = list("Argument", arguments);
    return fmt::format("{{{}, {}}}", argument_list, list("DeviceRecords", devices));
  }

  std::string kernel(const Family& family) {
    constexpr std::size_t kMostSizes = 32;
    const Record& any = *family.records.front();
    if (family.size_names.size() > kMostSizes)
      throw InputError(fmt::format("{}: a header holds at most {} sizes", any.title(), kMostSizes));
    codes_.clear();
    const Records timed = records_where(
        family.records, [](const Record& record) { return record.objective.is_least_time(); });
    Texts variants;
    for (const Assignment& scalars : shared_scalars(timed))
      variants.push_back(variant(family, timed, {.scalars = scalars}));
    Texts names;
    std::uint64_t choices = 0;
    for (const std::string& name : family.size_names) {
      if (family.is_choice[names.size()]) choices |= std::uint64_t{1} << names.size();
      names.push_back(string_view_literal(name));
    }
    const std::string size_names = list("std::string_view", names);
    return fmt::format("\n    {{{}, {}, {}, {}, {}}}", string_view_literal(any.kernel),
                       string_view_literal(any.precision.name), size_names, choices,
                       list("Variant", variants));
  }

  const Database& database_;
  std::map<std::string, Expression> parsed_;
  std::map<std::pair<const Expression*, std::string>, std::string> codes_;
  std::map<std::string, std::string> names_;
  std::string text_;
};

}  // namespace

std::string Database::header_text() const {
  return filled_in("src/export/embedded/lookup.hpp", {{"// THE DATA", HeaderWriter(*this).data()}});
}

}  // namespace hiptune
