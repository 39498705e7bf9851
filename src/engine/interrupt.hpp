#pragma once

#include <exception>

namespace hiptune {

/// Not an Error, so that no one who handles failures swallows it.
class Interrupted : public std::exception {};

/// From now on SIGINT, SIGTERM and SIGHUP end a run in good order. A closed pipe and a file past
/// its size limit become errors of the write.
void catch_signals();

bool is_interrupted();
void throw_if_interrupted();

}  // namespace hiptune
