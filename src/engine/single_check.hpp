// Checks one configuration as a search checks its winner, and times nothing.
#pragma once

#include "engine/session_state.hpp"
#include "problem/instance.hpp"

namespace hiptune {

struct SingleCheck {
  Trial trial;
  bool fails_only_on_wider_data = false;
  Evidence evidence;
};

/// The instance's space holds only that configuration. Of the options' observers, only on_tick() is
/// called. Throws Error where the device or the reference fails.
SingleCheck check_once(SessionState& session, const Instance& instance, const Options& options);

}  // namespace hiptune
