// The compile workers of an ExternalCompiler.
#pragma once

#include "workers/compile_pool.hpp"

namespace hiptune {

/// Its workers are copies of this process, so they know the present call and no later one.
class ForkedCompilers {
 public:
  /// The compiler must outlive it.
  ForkedCompilers(const ExternalCompiler& compiler, Backend backend, const SessionOptions& options,
                  const WorkerContext& session);

  CompilePool& pool() { return pool_; }

 private:
  Cluster cluster_;
  WorkerContext context_;
  CompilePool pool_;
};

}  // namespace hiptune
