#include "backends/elf.hpp"

#include <gelf.h>

#include <algorithm>
#include <utility>

#include "support/messages.hpp"

namespace hiptune {
namespace {

void require_elf(bool succeeded) {
  if (succeeded) return;
  const char* const reason = elf_errmsg(0);
  throw Error(fmt::format("the compiler's output is not a whole ELF file{}{}",
                          reason != nullptr ? ": " : "", reason != nullptr ? reason : ""));
}

/// Most of libelf's functions report a failure by returning null.
template <class Result>
Result* elf_result(Result* result) {
  require_elf(result != nullptr);
  return result;
}

Elf* open_elf(std::vector<char>& image) {
  static const bool kInitialised = elf_version(EV_CURRENT) != EV_NONE;
  require_elf(kInitialised);
  return elf_result(elf_memory(image.data(), image.size()));
}

GElf_Ehdr elf_header(Elf* elf) {
  GElf_Ehdr header{};
  elf_result(gelf_getehdr(elf, &header));
  return header;
}

std::size_t elf_section_count(Elf* elf) {
  std::size_t count = 0;
  require_elf(elf_getshdrnum(elf, &count) == 0);
  return count;
}

std::vector<GElf_Phdr> elf_segments(Elf* elf, GElf_Word type) {
  std::size_t count = 0;
  require_elf(elf_getphdrnum(elf, &count) == 0);
  std::vector<GElf_Phdr> segments;
  for (std::size_t i = 0; i < count; ++i) {
    GElf_Phdr segment{};
    elf_result(gelf_getphdr(elf, static_cast<int>(i), &segment));
    if (segment.p_type == type) segments.push_back(segment);
  }
  return segments;
}

struct Section {
  Elf_Scn* handle;
  GElf_Shdr header;
};

std::vector<Section> elf_sections(Elf* elf) {
  std::vector<Section> sections(elf_section_count(elf));
  for (std::size_t index = 0; index < sections.size(); ++index) {
    sections[index].handle = elf_result(elf_getscn(elf, index));
    elf_result(gelf_getshdr(sections[index].handle, &sections[index].header));
  }
  return sections;
}

struct NamedSymbol : GElf_Sym {
  std::string name;
};

std::vector<NamedSymbol> elf_symbols(Elf* elf, const Section& section) {
  Elf_Data* const table = elf_result(elf_getdata(section.handle, nullptr));
  std::vector<NamedSymbol> symbols(table->d_size / sizeof(GElf_Sym));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    elf_result(gelf_getsym(table, static_cast<int>(i), &symbols[i]));
    symbols[i].name = elf_result(elf_strptr(elf, section.header.sh_link, symbols[i].st_name));
  }
  return symbols;
}

/// A stripped file has none.
std::vector<NamedSymbol> all_elf_symbols(Elf* elf) {
  for (const Section& section : elf_sections(elf)) {
    if (section.header.sh_type == SHT_SYMTAB) return elf_symbols(elf, section);
  }
  return {};
}

std::vector<GElf_Rela> elf_relocations(const Section& section) {
  const bool has_addends = section.header.sh_type == SHT_RELA;
  if (!has_addends && section.header.sh_type != SHT_REL) return {};
  Elf_Data* const table = elf_result(elf_getdata(section.handle, nullptr));
  std::vector<GElf_Rela> relocations(table->d_size /
                                     (has_addends ? sizeof(GElf_Rela) : sizeof(GElf_Rel)));
  for (std::size_t i = 0; i < relocations.size(); ++i) {
    if (has_addends) {
      elf_result(gelf_getrela(table, static_cast<int>(i), &relocations[i]));
    } else {
      GElf_Rel plain{};
      elf_result(gelf_getrel(table, static_cast<int>(i), &plain));
      relocations[i] = {plain.r_offset, plain.r_info, 0};
    }
  }
  return relocations;
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes)
    : image_(bytes.begin(), bytes.end()), handle_(open_elf(image_), elf_end) {
  require_elf(elf_kind(handle_.get()) == ELF_K_ELF);
  // libelf treats a file that ends before its section headers as one without sections.
  require_elf(elf_header(handle_.get()).e_shoff == 0 || elf_section_count(handle_.get()) > 0);
}

int ElfFile::machine() const { return elf_header(handle_.get()).e_machine; }

std::size_t ElfFile::thread_local_bytes() const {
  const std::vector<GElf_Phdr> segments = elf_segments(handle_.get(), PT_TLS);
  return segments.empty() ? 0 : segments.front().p_memsz;
}

std::vector<ElfSymbol> ElfFile::thread_local_symbols() const {
  std::vector<ElfSymbol> symbols;
  for (const NamedSymbol& symbol : all_elf_symbols(handle_.get())) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_TLS)
      symbols.push_back({.name = symbol.name, .offset = symbol.st_value, .bytes = symbol.st_size});
  }
  return symbols;
}

std::optional<std::string> ElfFile::section(std::string_view name) const {
  std::size_t names = 0;
  require_elf(elf_getshdrstrndx(handle_.get(), &names) == 0);
  for (const Section& section : elf_sections(handle_.get())) {
    if (elf_result(elf_strptr(handle_.get(), names, section.header.sh_name)) != name) continue;
    const Elf_Data* const data = elf_result(elf_rawdata(section.handle, nullptr));
    return std::string(static_cast<const char*>(data->d_buf), data->d_size);
  }
  return std::nullopt;
}

std::optional<std::string> ElfFile::target_of_pointer(std::string_view pointer) const {
  const std::vector<Section> sections = elf_sections(handle_.get());
  const std::vector<NamedSymbol> symbols = all_elf_symbols(handle_.get());
  const auto variable = std::ranges::find(symbols, pointer, &NamedSymbol::name);
  if (variable == symbols.end()) return std::nullopt;
  for (const Section& section : sections) {
    // A table of relocations is for one section, or else for the whole loaded file.
    if (section.header.sh_info != 0 && section.header.sh_info != variable->st_shndx) continue;
    for (const GElf_Rela& relocation : elf_relocations(section)) {
      if (relocation.r_offset != variable->st_value) continue;
      if (const std::size_t index = GELF_R_SYM(relocation.r_info); index != 0)
        return elf_symbols(handle_.get(), sections.at(section.header.sh_link)).at(index).name;
      // The linker has already put a local symbol's address in its place.
      const auto target = std::ranges::find_if(symbols, [&](const NamedSymbol& symbol) {
        return symbol.st_size > 0 && std::cmp_equal(symbol.st_value, relocation.r_addend);
      });
      if (target != symbols.end()) return target->name;
    }
  }
  return std::nullopt;
}

std::optional<std::string> ElfFile::note(std::uint32_t type) const {
  for (const GElf_Phdr& segment : elf_segments(handle_.get(), PT_NOTE)) {
    Elf_Data* const notes = elf_result(
        elf_getdata_rawchunk(handle_.get(), static_cast<std::int64_t>(segment.p_offset),
                             segment.p_filesz, segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
    for (std::size_t offset = 0; offset < notes->d_size;) {
      GElf_Nhdr header{};
      std::size_t name_offset = 0;
      std::size_t content_offset = 0;
      offset = gelf_getnote(notes, offset, &header, &name_offset, &content_offset);
      require_elf(offset != 0);
      if (header.n_type == type) {
        return std::string(static_cast<const char*>(notes->d_buf) + content_offset,
                           header.n_descsz);
      }
    }
  }
  return std::nullopt;
}

}  // namespace hiptune
