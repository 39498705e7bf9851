// The part of AnswerKey that learns from the reference what each inout really is.
#include "measure/answer_key.hpp"

namespace hiptune {

/// Adds the buffers that the reference changes on this set.
void AnswerKey::note_written(DataSet set, std::set<GuardedBuffer*>& written) {
  buffers_.load(set);
  buffers_.start();
  std::map<GuardedBuffer*, std::uint64_t> checksums;
  for (GuardedBuffer& buffer : buffers_.buffers()) checksums[&buffer] = buffer.live_checksum();
  run_reference(set, false);
  for (const auto& [buffer, before] : checksums) {
    if (buffer->live_checksum() != before) written.insert(buffer);
  }
}

void AnswerKey::find_inputs() {
  if (!context_.setup.is_external || !has_reference()) return;
  std::set<GuardedBuffer*> written;
  note_written(DataSet::usual, written);
  // A caller that zeroes a result lets each configuration store to it, add to it or skip its zeros.
  for (GuardedBuffer* buffer : written) {
    const Elements start{buffer->start(), buffer->spec().type, buffer->spec().count};
    if (start.count == 0) continue;
    const Summary summary = context_.utilities.summarise(start, start.address);
    if (summary.nonzero == 0 && summary.finite == start.components()) buffer->fix_start();
  }
  // A call may write what is there already.
  try {
    if (!dropped_.contains(DataSet::fresh)) note_written(DataSet::fresh, written);
  } catch (const CallbackFailure& failure) {
    dropped_[DataSet::fresh] = "the reference fails: " + one_line(failure.what());
  }
  buffers_.load(DataSet::usual);
  for (GuardedBuffer& buffer : buffers_.buffers()) {
    if (buffer.spec().is_compared && !written.contains(&buffer)) buffer.make_input();
  }
}

/// Runs the reference with these buffers starting in three ways, and compares all its results.
bool AnswerKey::ignores_content_of(const std::vector<GuardedBuffer*>& varied) {
  const auto results_from = [&](std::optional<double> value) -> std::optional<std::uint64_t> {
    for (GuardedBuffer* buffer : varied) {
      if (!value) buffer->restore_content();
      // An integer may be a counter that is used as an index, so it stays small.
      const double own =
          is_integer(buffer->spec().type) ? std::min(value.value_or(0), 1.0) : value.value_or(0);
      if (value) buffer->fill_start({{own, own}}, 0);
    }
    buffers_.reconcile_starts();
    try {
      run_reference(DataSet::usual, true);
    } catch (const CallbackFailure&) {
      return std::nullopt;
    }
    std::uint64_t sum = 0;
    for (const GuardedBuffer& buffer : buffers_.buffers())
      sum += buffer.spec().has_answer() ? buffer.live_checksum() : 0;
    return sum;
  };
  constexpr double kLarge = 30'000;
  const std::optional<std::uint64_t> from_zeros = results_from(0);
  const bool is_alike = from_zeros && from_zeros == results_from(kLarge);
  // This run comes last, since it also puts the content back.
  return results_from(std::nullopt) == from_zeros && is_alike;
}

/// An output is poisoned, which shows each element that a kernel leaves unwritten.
void AnswerKey::find_outputs() {
  std::vector<GuardedBuffer*> candidates;
  for (GuardedBuffer& buffer : buffers_.buffers()) {
    const BufferSpec& spec = buffer.spec();
    if (spec.may_be_output && spec.role == Role::inout && spec.count > 0 &&
        (spec.takes_any_data || !spec.fills.empty()))
      candidates.push_back(&buffer);
  }
  if (candidates.empty() || !has_reference()) return;
  if (!ignores_content_of(candidates)) {
    const bool is_alone = candidates.size() == 1;
    std::erase_if(candidates,
                  [&](GuardedBuffer* one) { return is_alone || !ignores_content_of({one}); });
  }
  for (GuardedBuffer* buffer : candidates) buffer->make_output();
  buffers_.reconcile_starts();
}

}  // namespace hiptune
