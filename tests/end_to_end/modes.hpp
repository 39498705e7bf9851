#pragma once

#include "tests/support/sandbox.hpp"

namespace hiptune::testing {

/// Writes problem.json, whose one parameter MODE counts from 0, around a body for scale_kernel().
inline void write_modes(const Sandbox& box, int modes, std::string_view statements,
                        std::string_view patch = "{}") {
  Json json = Json::parse(R"json({
    "sizes": {"n": 4096},
    "parameters": {"BLOCK": null, "ITEMS": null},
    "constraints": null,
    "launch": {"block": [64], "grid": ["ceil_div(n, 64)"]}})json");
  json["parameters"]["MODE"] = "list(range(" + std::to_string(modes) + "))";
  json.update(Json::parse(patch), true);
  box.problem(json.dump(), scale_kernel(statements));
}

}  // namespace hiptune::testing
