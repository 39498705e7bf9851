// One call that needs a decision.
#pragma once

#include "backends/device.hpp"
#include "launcher/call_layout.hpp"
#include "launcher/launcher_setup.hpp"

namespace hiptune {

/// Where a call is made.
struct CallSite {
  const Target& target;
  int device_index;
  /// A snapshot waits for this device's stream.
  Device& stream;
  bool is_capturing = false;
};

/// Refers to the caller's arguments and site, and so must not outlive the call.
struct ConcreteCall {
  ConcreteCall(const LauncherSetup& setup, CallArguments arguments, const CallSite& site);

  CallArguments arguments;
  CallSite site;
  /// The launcher's options, with the call's sizes and scalars.
  Options options;
  /// Has the lists of values, but no space, which would take long to make.
  Instance instance;
  CallLayout layout;
  /// A record with no rows, which has all that identifies the call.
  Record record;
  CallClass call_class;
};

/// Adds a pass or a fault of the kernel to a check. Other failures may be the machine's.
void add_verdict(const Trial& trial, Record& check);

/// Returns the problem as a single check needs it, without the further sizes that it cannot use.
ValidatedProblem at_one_size(ValidatedProblem problem);

}  // namespace hiptune
