#include "init/reader/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "model/element_layout.hpp"

namespace hiptune::reader {
namespace {

/// A longer array inside a struct stays zero, as it would swamp the draft.
constexpr long long kLongestArray = 64;

struct Element {
  std::string name;
  long long bytes;
};

CXType canonical(CXType type) { return clang_getCanonicalType(type); }
std::string class_name(CXType type) {
  return spelling_of(clang_getTypeDeclaration(canonical(type)));
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

/// The vendors' and PyTorch's narrow floats are classes around an integer, so only names tell.
std::optional<Element> narrow_float_named(const std::string& name) {
  static const std::regex kPacking("_raw$|x[24](?=_e)");
  const std::string plain = std::regex_replace(name, kPacking, "");
  std::optional<ElementType> type = type_spelt(plain);
  if (!type && plain.ends_with('2')) type = type_spelt(plain.substr(0, plain.size() - 1));
  if (!type || is_integer(*type) || bytes_of(*type) > 2) return std::nullopt;
  return Element{std::string(name_of(*type)), static_cast<std::int64_t>(bytes_of(*type))};
}

/// Returns the element of a number, a vector type or an array of those.
std::optional<Element> element_of(CXType written) {
  static const std::regex kVector(
      "(u?(char|short|int|long|longlong)|float|double)[1-4](_..a)?|dim3");
  const CXType type = canonical(written);
  const long long bytes = clang_Type_getSizeOf(type);
  if (type.kind >= CXType_Bool && type.kind <= CXType_Int128) {
    const char* sign = type.kind < CXType_Char_S ? "u" : "";
    const long long word = std::min(bytes, 8LL);
    return Element{fmt::format("{}int{}", sign, 8 * word), word};
  }
  switch (type.kind) {
    case CXType_Half:
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double:
      return Element{fmt::format("float{}", 8 * bytes), bytes};
    case CXType_BFloat16:
      return Element{"bfloat16", bytes};
    case CXType_Enum:
      return element_of(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    case CXType_Complex:
    case CXType_Vector:
    case CXType_ExtVector:
    case CXType_ConstantArray:
      return element_of(clang_getElementType(type));
    case CXType_Record:
      break;
    default:
      return std::nullopt;
  }
  const std::string name = class_name(type);
  if (name == "HIP_vector_type" || name == "complex")
    return element_of(clang_Type_getTemplateArgumentAsType(type, 0));
  if (std::regex_match(name, kVector) && !fields_of(type).empty())
    return element_of(clang_getCursorType(fields_of(type)[0]));
  return narrow_float_named(name);
}

/// CUDA's texture handle is an integer, so only the name of its typedef tells.
bool is_texture(CXType type) {
  while (type.kind == CXType_Typedef || type.kind == CXType_Elaborated) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    const std::string name = spelling_of(declaration);
    if (name.ends_with("TextureObject_t") || name == "CUtexObject") return true;
    type = clang_getTypedefDeclUnderlyingType(declaration);
  }
  return false;
}

/// An enum's first value is the only one that is sure to be valid.
std::string first_enumerator(CXType type) {
  for (const CXCursor child : children_of(clang_getTypeDeclaration(type))) {
    if (child.kind == CXCursor_EnumConstantDecl)
      return std::to_string(clang_getEnumConstantDeclValue(child));
  }
  return "0";
}

/// Returns what a pointer, a reference or a parameter that is written as an array leads to.
CXType pointee_of(CXType type) {
  const CXType target = clang_getPointeeType(canonical(type));
  return target.kind == CXType_Invalid ? clang_getArrayElementType(canonical(type)) : target;
}

class Flattener {
 public:
  /// Following pointers inside what a pointer leads to would never end for a linked list.
  enum class Pointers { follow, skip };

  Flattener(const KernelCode& code, Pointers pointers) : code_(code), pointers_(pointers) {}

  void add(const std::string& name, CXType written, long long offset) {
    const CXType type = canonical(written);
    if (is_texture(written)) {
      slots.push_back({.name = name, .kind = Slot::Kind::texture, .offset = offset});
    } else if (const std::optional<Element> element = element_of(type)) {
      add_numbers(name, type, *element, offset);
    } else if (clang_getPointeeType(type).kind != CXType_Invalid && pointers_ == Pointers::follow) {
      add_pointer(name, type, offset);
    } else if (type.kind == CXType_Record) {
      add_record(name, type, offset);
    } else if (type.kind == CXType_ConstantArray && clang_getArraySize(type) <= kLongestArray) {
      const CXType item = clang_getArrayElementType(type);
      for (long long i = 0; i < clang_getArraySize(type); ++i)
        add(fmt::format("{}[{}]", name, i), item, offset + i * clang_Type_getSizeOf(item));
    } else {
      omitted.push_back(name);
    }
  }

  void add_pointer(const std::string& name, CXType type, long long offset) {
    CXType target = pointee_of(type);
    const bool is_table = target.kind == CXType_Pointer;
    if (is_table) target = pointee_of(target);
    Slot slot = describe_memory(target, code_);
    slot.name = name;
    slot.offset = offset;
    slot.kind = is_table ? Slot::Kind::pointer_table : Slot::Kind::pointer;
    if (target.kind == CXType_FunctionProto) {
      slot.kind = Slot::Kind::null;
      omitted.push_back(name);
    }
    // The const of an array's elements is kept on the array.
    slot.is_read_only =
        clang_isConstQualifiedType(target) != 0 ||
        (!is_table && clang_getArrayElementType(canonical(type)).kind != CXType_Invalid &&
         clang_isConstQualifiedType(canonical(type)) != 0);
    slots.push_back(std::move(slot));
  }

  std::vector<Slot> slots;
  std::vector<std::string> omitted;

 private:
  void add_numbers(const std::string& name, CXType type, const Element& element, long long offset) {
    slots.push_back({.name = name,
                     .offset = offset,
                     .element = element.name,
                     .count = std::max(clang_Type_getSizeOf(type), 0LL) / element.bytes,
                     .is_arithmetic = type.kind != CXType_Enum && type.kind != CXType_Bool,
                     .value = type.kind == CXType_Enum ? first_enumerator(type) : ""});
    if (slots.back().count == 0) slots.pop_back();
  }

  void add_record(const std::string& name, CXType type, long long offset) {
    const CXCursor declaration = clang_getTypeDeclaration(type);
    add_bases(name, declaration, offset);
    for (const CXCursor field : fields_of(type)) {
      const std::string own = spelling_of(field);
      const bool is_unnamed = own.empty() || own.find(' ') != own.npos;
      const std::string path = is_unnamed ? name : fmt::format("{}.{}", name, own);
      const long long bits = clang_Cursor_getOffsetOfField(field);
      if (clang_Cursor_isBitField(field) != 0 || bits < 0) {
        omitted.push_back(path);
      } else {
        add(path, clang_getCursorType(field), offset + bits / 8);
      }
      if (declaration.kind == CXCursor_UnionDecl) break;
    }
  }

  /// libclang gives no base's offset. That of the first base with members is 0, and the others are
  /// left out.
  void add_bases(const std::string& name, CXCursor declaration, long long offset) {
    std::vector<CXType> bases;
    for (const CXCursor child : children_of(declaration)) {
      if (child.kind == CXCursor_CXXBaseSpecifier) bases.push_back(clang_getCursorType(child));
    }
    if (bases.empty() && code_.bases.contains(declaration)) {
      bases.push_back(code_.bases.at(declaration));
    } else if (bases.empty() && has_child(clang_getSpecializedCursorTemplate(declaration),
                                          CXCursor_CXXBaseSpecifier)) {
      omitted.push_back("the base class of " + name);
    }
    const std::size_t before = slots.size();
    for (const CXType base : bases) {
      if (slots.size() == before) {
        add(name, base, offset);
      } else if (!fields_of(canonical(base)).empty()) {
        omitted.push_back(fmt::format("the base class {} of {}", class_name(base), name));
      }
    }
  }

  const KernelCode& code_;
  Pointers pointers_;
};

}  // namespace

Slot describe_memory(CXType type, const KernelCode& code) {
  // What void* leads to is unknown, and most often four bytes wide.
  const long long bytes = clang_Type_getSizeOf(type);
  if (bytes <= 0 || canonical(type).kind == CXType_Void) return {.count = 4};
  while (canonical(type).kind == CXType_ConstantArray)
    type = clang_getArrayElementType(canonical(type));
  Flattener parts(code, Flattener::Pointers::skip);
  parts.add("", type, 0);
  const auto differs = [&](const Slot& slot) {
    return slot.kind != Slot::Kind::numbers || slot.element != parts.slots[0].element;
  };
  if (parts.slots.empty() || !parts.omitted.empty() || std::ranges::any_of(parts.slots, differs))
    return {.count = bytes, .is_arithmetic = false};
  const std::string& element = parts.slots[0].element;
  return {.element = element,
          .count = bytes / static_cast<std::int64_t>(bytes_of(type_spelt(element).value())),
          .is_arithmetic = std::ranges::all_of(parts.slots, &Slot::is_arithmetic)};
}

ParameterFacts describe_parameter(const std::string& name, CXType type, const KernelCode& code,
                                  std::vector<std::string>& notes) {
  Flattener parts(code, Flattener::Pointers::follow);
  const bool is_array = clang_getArrayElementType(canonical(type)).kind != CXType_Invalid;
  if (is_array) {
    parts.add_pointer(name, type, 0);
  } else {
    parts.add(name, type, 0);
  }
  std::erase_if(parts.slots, [&](const Slot& slot) {
    const bool is_long = slot.kind == Slot::Kind::numbers && slot.count > kLongestArray;
    if (is_long) parts.omitted.push_back(slot.name);
    return is_long;
  });
  if (!parts.omitted.empty())
    notes.push_back(fmt::format("The draft leaves these zero: {}", fmt::join(parts.omitted, ", ")));
  if (parts.slots.size() == 1 &&
      (is_texture(type) || element_of(type) || canonical(type).kind != CXType_Record))
    return {.whole = parts.slots[0]};
  return {.whole = {.name = name}, .is_struct = true, .members = std::move(parts.slots)};
}

}  // namespace hiptune::reader
