#pragma once

#include <elf.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace hiptune {

template <class Record>
Record read_record(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) {
    throw Error("the compiler's output is not a whole ELF file");
  }
  Record record;
  std::memcpy(&record, bytes.data() + offset, sizeof(Record));
  return record;
}

/// The program headers of one type, such as PT_NOTE.
inline std::vector<Elf64_Phdr> elf_segments(std::string_view elf, Elf64_Word type) {
  const auto header = read_record<Elf64_Ehdr>(elf, 0);
  std::vector<Elf64_Phdr> segments;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = read_record<Elf64_Phdr>(elf, header.e_phoff + i * header.e_phentsize);
    if (segment.p_type == type) segments.push_back(segment);
  }
  return segments;
}

struct ElfSymbol {
  std::string name;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// The symbols of one type, such as STT_TLS. A stripped file has none.
inline std::vector<ElfSymbol> elf_symbols(std::string_view elf, unsigned type) {
  const auto header = read_record<Elf64_Ehdr>(elf, 0);
  const auto section = [&](std::size_t i) {
    return read_record<Elf64_Shdr>(elf, header.e_shoff + i * header.e_shentsize);
  };
  std::vector<ElfSymbol> symbols;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr table = section(i);
    for (std::size_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto symbol = read_record<Elf64_Sym>(elf, table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != type) continue;
      const std::string_view name = elf.substr(section(table.sh_link).sh_offset + symbol.st_name);
      symbols.push_back(
          {std::string(name.substr(0, name.find('\0'))), symbol.st_value, symbol.st_size});
    }
  }
  return symbols;
}

}  // namespace hiptune
