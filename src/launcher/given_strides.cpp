#include "launcher/given_strides.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

namespace hiptune {
namespace {

bool names_a_stride(const std::string& name) {
  const std::string last = name.substr(name.rfind('.') + 1);
  return boost::icontains(last, "stride") || boost::icontains(last, "pitch") ||
         boost::istarts_with(last, "ld") || boost::istarts_with(last, "inc");
}

/// An argument that equals an extent is taken for that extent, unless its name says otherwise.
bool is_given(const ConcreteCall& call, std::int64_t stride) {
  std::int64_t givers = 0;
  for (const Argument& argument : call.instance.problem().arguments) {
    const auto size =
        std::ranges::find(call.instance.sizes(), argument.name, &Assignment::value_type::first);
    if (size == call.instance.sizes().end() || size->second.integer() != stride) continue;
    if (names_a_stride(argument.name)) return true;
    ++givers;
  }
  std::int64_t extents = 0;
  for (const LaunchArgument& array : call.arguments)
    extents = std::max<std::int64_t>(extents, std::ranges::count(array.shape, stride));
  return givers > extents;
}

}  // namespace

void require_given_strides(const ConcreteCall& call) {
  // An external kernel may get its strides as constants.
  if (call.instance.problem().host.compiler) return;
  for (const CallLayout::Buffer& buffer : call.layout.buffers()) {
    const View& view = buffer.view;
    std::int64_t implied = 1;
    for (std::size_t axis = view.shape.size(); axis-- > 0;) {
      const std::int64_t stride = view.strides[axis];
      if (view.shape[axis] == 1) continue;
      if (stride != implied && !is_given(call, stride)) {
        throw InputError(fmt::format(
            "{0}: {1} is not contiguous, and no argument gives the kernel {1}.stride({2}), which "
            "is {3}. Pass that stride or a contiguous copy, or let a reference check the call",
            call.instance.problem().name, buffer.name, axis, stride));
      }
      implied = stride * view.shape[axis];
    }
  }
}

}  // namespace hiptune
