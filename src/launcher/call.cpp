#include "launcher/call.hpp"

#include "database/record.hpp"
#include "support/date.hpp"

namespace hiptune {
namespace {

Options without_space(Options options, const ValidatedProblem& problem) {
  options.configurations = {std::vector<std::size_t>(problem.parameters.size())};
  return options;
}

Record record_for(const LauncherSetup& setup, const ConcreteCall& call) {
  const ValidatedProblem& problem = setup.problem;
  Record record{.kernel = problem.name,
                .precision = setup.precision,
                .vendor = std::string(name_of(call.site.target.backend)),
                .device = call.site.target,
                .sizes = call.instance.sizes(),
                .date = present_date(),
                .source_hash = problem.source_hash(),
                .scalars = call.instance.constant_scalars(),
                .choices = problem.choices,
                .evidence = setup.evidence};
  record.device.architecture = plain_architecture(record.device.architecture);
  for (const ParameterRule& rule : problem.parameters) record.names.push_back(rule.name);
  call.layout.describe(call.arguments, record.evidence);
  return record;
}

}  // namespace

void add_verdict(const Trial& trial, Record& check) {
  Value::List values;
  for (const auto& [name, value] : trial.parameters) values.push_back(value);
  if (trial.status == Status::ok) check.rows.push_back({values});
  if (is_kernel_fault(trial.status)) check.failures.push_back({values, trial.status});
}

ValidatedProblem at_one_size(ValidatedProblem problem) {
  if (!problem.any_size) problem.also_check.clear();
  return problem;
}

ConcreteCall::ConcreteCall(const LauncherSetup& setup, CallArguments given,
                           const CallSite& given_site)
    : arguments(given),
      site(given_site),
      options(setup.signature.options_for(arguments, setup.options.tuning)),
      instance(at_one_size(setup.problem), without_space(options, setup.problem), site.target),
      layout(instance, setup.signature, arguments),
      record(record_for(setup, *this)),
      call_class(setup.classifier.classify(record).value()) {}

}  // namespace hiptune
