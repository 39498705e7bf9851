// Reports from results files. docs/reports.md describes each.
#pragma once

#include "results/results.hpp"

namespace hiptune {

enum class Format { html, csv, md, m, t4 };
template <>
inline constexpr std::array<std::string_view, 5> kNames<Format>{"html", "csv", "md", "m", "t4"};

std::string html_report(const std::vector<Results>& all);
std::string csv_report(const std::vector<Results>& all);
std::string markdown_report(const std::vector<Results>& all);
std::string matlab_report(const std::vector<Results>& all);

}  // namespace hiptune
