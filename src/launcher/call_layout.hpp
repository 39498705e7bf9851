// How a call's buffers lie in memory: which of them overlap, and which are not aligned.
#pragma once

#include "launcher/call_signature.hpp"
#include "problem/instance.hpp"

namespace hiptune {

/// Numbers that differ between two calls of one shape if their layouts do. Empty for most calls.
using LayoutCode = std::vector<std::int64_t>;

/// Serves all calls of one shape.
class CallLayout {
 public:
  struct Buffer {
    std::string name;
    std::size_t place;
    bool is_written;
    /// Has only its shape and strides.
    View view;
    ByteRange range;
  };

  CallLayout(const Instance& instance, const CallSignature& signature, CallArguments arguments);

  const std::vector<Buffer>& buffers() const { return buffers_; }
  LayoutCode code_of(CallArguments arguments) const;
  /// Fills in `overlaps` and `alignment`.
  void describe(CallArguments arguments, Evidence& evidence) const;
  /// Returns a view for each buffer that a worker cannot simply allocate by itself.
  std::map<std::string, View> views_of(CallArguments arguments) const;

 private:
  template <class Visit>
  void for_each_overlap(CallArguments arguments, const Visit& visit) const;

  std::vector<Buffer> buffers_;
};

}  // namespace hiptune
