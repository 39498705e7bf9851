// Buffers whose content is made on the host.
#pragma once

#include "model/workload.hpp"

namespace hiptune {

/// Makes the bytes of a buffer, given the sizes. Throws an InputError that starts with `where`
/// unless the content has exactly the buffer's size.
Data data_of(const Content& content, const BufferSpec& buffer, const Scope& scope,
             const std::string& where);

/// Runs the reference on the host. The inputs are made there too, and become the case's content.
void compute_expected(const HostReference& reference, Scope values, TestCase& test);

}  // namespace hiptune
