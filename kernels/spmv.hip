// y = alpha * A * x + beta * y for a sparse A. The kernels are templates, so that a configuration
// compiles only those of its format. docs/sparse.md has the parameters.
#include "sparse/balanced.hpp"
#include "sparse/by_rows.hpp"
#include "sparse/scattered.hpp"
