// Buffers whose content comes from the host. The rules throw InputError.
#pragma once

#include "problem/workload.hpp"

namespace hiptune {

/// The name under which an expression sees an element's index.
inline constexpr const char* kIndexName = "i";

/// A raw or .npy file, which must hold exactly the buffer. `where` goes into errors.
DataRule data_from_file(Path path, std::string where);
DataRule data_from_expression(Expression element);
DataRule data_as_given(Data data, std::string where);

/// Runs the reference on the host. The inputs are made there too, and become the case's content.
void compute_expected(const HostReference& reference, Scope values, TestCase& test);

}  // namespace hiptune
