#include "problem/npy.hpp"

#include <algorithm>
#include <cstring>

namespace hiptune {
namespace {

/// NumPy's codes, less the byte order. It has no bfloat16, which is saved as any two bytes.
std::vector<std::string> npy_codes(Type type) {
  if (type == Type::bfloat16) return {"u2", "i2", "V2"};
  const std::string code = fmt::format("{}{}", name_of(type)[0], bytes_of(type));
  return bytes_of(type) == 1 ? std::vector<std::string>{code, "b1"} : std::vector{code};
}

std::string_view after_key(std::string_view header, std::string_view key) {
  return trimmed(
      header.substr(std::min(header.find(':', header.find(key)), header.size() - 1) + 1));
}

}  // namespace

std::size_t npy_header_bytes(std::string_view bytes, Type type, const std::string& file) {
  constexpr std::size_t kLengthAt = 8;
  if (!is_npy(bytes) || bytes.size() < kLengthAt + 4)
    throw InputError("{}: it does not start as a .npy file does", file);
  const std::size_t start = kLengthAt + (bytes[kLengthAt - 2] == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, bytes.data() + kLengthAt, start - kLengthAt);
  if (length == 0 || start + length > bytes.size())
    throw InputError("{}: it ends within its header", file);
  const std::string_view header = bytes.substr(start, length);
  const std::vector<std::string_view> quoted = split(after_key(header, "'descr'"), '\'');
  const std::string_view code = quoted.size() > 1 ? quoted[1] : "";
  if (code.empty() || code[0] == '>' || std::ranges::count(npy_codes(type), code.substr(1)) == 0) {
    throw InputError("{}: its elements are NumPy's '{:.20}', but the buffer's are {}; convert them",
                     file, one_line(code), name_of(type));
  }
  if (after_key(header, "'fortran_order'").starts_with("True")) {
    throw InputError("{}: it is in Fortran's order; save its ravel() in the kernel's order", file);
  }
  return start + length;
}

}  // namespace hiptune
