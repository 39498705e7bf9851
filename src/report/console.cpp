#include "report/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "report/table_layout.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace hiptune {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Console::Console(bool may_be_terminal)
    : terminal_(may_be_terminal && ::isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb"),
      coloured_(terminal_ && environment("NO_COLOR").empty()) {}

Console::~Console() {
  try {
    write({});
  } catch (const Error&) {
    // The terminal is gone, and the status line with it.
  }
}

std::optional<std::size_t> Console::width() const {
  // Anything narrower has no room for text after a note's "* ".
  constexpr unsigned short kNarrowest = 4;
  winsize window{};
  if (!terminal_ || ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 ||
      window.ws_col < kNarrowest) {
    return std::nullopt;
  }
  return window.ws_col;
}

std::string Console::paint(std::string_view text, Colour colour) const {
  constexpr std::array kCodes{0, 32, 31, 2};
  if (!coloured_ || colour == Colour::plain) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<std::size_t>(colour)), text);
}

void Console::write(const std::string& text) {
  const std::string erase(std::exchange(status_shown_, false) ? kEraseLine : "");
  write_all(STDOUT_FILENO, erase + text, "to standard output");
}

void Console::line(std::string_view text) { write(fmt::format("{}\n", text)); }

void Console::note(std::string_view text) {
  const std::string prose = one_line(text);
  const std::optional<std::size_t> columns = width();
  const auto is_too_wide = [&](std::string_view word) {
    return display_width(word) > *columns - 2;
  };
  // A very long word is probably a path. The terminal wraps that so that it can still be copied.
  if (!columns || std::ranges::any_of(split(prose, ' '), is_too_wide)) {
    line("* " + prose);
  } else {
    line(fmt::format("* {}", fmt::join(wrap_words(prose, *columns - 2), "\n  ")));
  }
}

void Console::status(std::string_view text) {
  if (!terminal_) return;
  // A line that wraps could not be erased.
  if (const std::optional<std::size_t> columns = width()) text = text.substr(0, *columns - 1);
  write(paint(text, Colour::faint));
  status_shown_ = true;
}

}  // namespace hiptune
