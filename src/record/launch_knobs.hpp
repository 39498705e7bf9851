// The knobs that the host's code has a say in: the block, the grid, and the source's own constants.
#pragma once

#include "record/launch_log.hpp"
#include "record/launch_sites.hpp"

namespace hiptune::record {

class LaunchKnobs {
 public:
  /// `shapes` has every way in which the kernel was launched. The text must outlive this.
  LaunchKnobs(const ProgramText& text, const SourceFunction& kernel,
              std::vector<LaunchShape> shapes);

  /// Adds the parameters, constraints and edits that the host's code allows.
  void add_to(ProblemDefinition& problem);
  /// Returns an expression of the most threads per block that any launch can have.
  std::string most_threads() const;
  /// Makes the launch of a recorded call follow the knobs.
  void adapt(const LaunchShape& shape, LaunchRule& launch) const;

 private:
  /// Literals that change together, as in `(n + 255) / 256` and `dim3(256)`.
  struct Number {
    std::string name;
    std::int64_t value = 0;
    std::vector<std::string_view> literals;
    /// Set for each axis along which the grid shrinks as the number grows.
    std::array<bool, 3> divides_grid{};
    bool may_grow = true;
  };

  bool has_constant_blocks() const;
  bool is_only_for_kernel(const NameDefinition& definition, int depth = 0) const;
  bool is_only_for_kernel(std::string_view literal) const;
  bool follows(Number& number, const LaunchSite& site) const;
  bool add_number(Number number, ProblemDefinition& problem);
  bool add_block_axis(std::size_t axis, ProblemDefinition& problem);
  void add_constants(ProblemDefinition& problem);
  void add_block_at_sites(ProblemDefinition& problem);
  void add_grid(ProblemDefinition& problem);
  bool has_only_global_index() const;
  bool has_guard() const;
  bool has_stride_of(std::string_view word) const;
  bool kernel_mentions(std::string_view word) const;
  std::string formula_text(Tokens tokens) const {
    return formula_of(text_, tokens, replaced_).text;
  }

  const ProgramText& text_;
  std::vector<LaunchShape> shapes_;
  std::vector<const SourceFunction*> reach_;
  /// The functions of the reach that nothing else calls.
  std::vector<const SourceFunction*> own_;
  /// Empty unless all launches are known, and have constant blocks.
  std::vector<LaunchSite> sites_;
  std::vector<Number> numbers_;
  LiteralTexts replaced_;
  /// The parameters that replace the block and the grid at the sites, if any do.
  std::string block_parameter_;
  std::string grid_parameter_;
};

}  // namespace hiptune::record
