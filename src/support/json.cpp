#include "support/json.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "support/messages.hpp"

namespace hiptune {
namespace {

constexpr std::size_t kMaxDepth = 64;
constexpr std::size_t kMaxKeys = 1024;

/// Reads a text once for what the parser would let through.
class Lint : public Json::json_sax_t {
 public:
  explicit Lint(std::string_view origin) : origin_(origin) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) {
      throw InputError(fmt::format("{}: the key '{}' appears twice in one object", origin_, name));
    }
    if (keys_.back().size() > kMaxKeys) {
      throw InputError(fmt::format("{}: an object has more than {} keys", origin_, kMaxKeys));
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw InputError(fmt::format("{}: {}", origin_, cause_of(error)));
  }

 private:
  bool open() {
    if (keys_.size() == kMaxDepth) {
      throw InputError(fmt::format("{}: nested deeper than {} levels", origin_, kMaxDepth));
    }
    keys_.emplace_back();
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  std::string_view origin_;
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

Json parse_json(std::string_view text, std::string_view origin,
                const Json::parser_callback_t& keep) {
  Lint lint(origin);
  Json::sax_parse(text, &lint, Json::input_format_t::json, true, /*ignore_comments=*/true);
  return Json::parse(text, keep, true, /*ignore_comments=*/true);
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hiptune
