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

}  // namespace hiptune
