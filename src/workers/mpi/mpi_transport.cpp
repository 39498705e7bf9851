// MPI's default handler ends the job on any error, so no call here returns one.
#include <mpi.h>

#include <list>
#include <map>
#include <utility>

#include "workers/rank_transport.hpp"

namespace {

class MpiTransport : public hiptune::RankTransport {
 public:
  MpiTransport() {
    MPI_Initialized(&was_started_);
    int level = 0;
    if (was_started_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    // The application's own messages must not be taken for ours.
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, std::string bytes) override {
    // MPI counts in an int.
    constexpr std::size_t kLongest = 1 << 30;
    for (; bytes.size() > kLongest; bytes.erase(0, kLongest))
      post(to, bytes.substr(0, kLongest), kMoreFollows);
    post(to, std::move(bytes), kLast);
  }

  std::optional<Parcel> receive() override {
    sending_.remove_if([](Sending& one) {
      int done = 0;
      MPI_Test(&one.request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
    for (;;) {
      int any = 0;
      MPI_Status status{};
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &any, &status);
      if (any == 0) return std::nullopt;
      int count = 0;
      MPI_Get_count(&status, MPI_BYTE, &count);
      std::string& bytes = arriving_[status.MPI_SOURCE];
      bytes.resize(bytes.size() + count);
      MPI_Recv(bytes.data() + bytes.size() - count, count, MPI_BYTE, status.MPI_SOURCE,
               status.MPI_TAG, ranks_, MPI_STATUS_IGNORE);
      if (status.MPI_TAG == kLast) return Parcel{status.MPI_SOURCE, std::exchange(bytes, {})};
    }
  }

  void finish() override {
    // What others still send must be taken, or they could not finish.
    while (!sending_.empty()) receive();
    MPI_Request all_here{};
    MPI_Ibarrier(ranks_, &all_here);
    for (int done = 0; done == 0; MPI_Test(&all_here, &done, MPI_STATUS_IGNORE)) receive();
    MPI_Comm_free(&ranks_);
    if (was_started_ == 0) MPI_Finalize();
  }

 private:
  static constexpr int kLast = 0;
  static constexpr int kMoreFollows = 1;

  struct Sending {
    std::string bytes;
    MPI_Request request{};
  };

  void post(int to, std::string bytes, int tag) {
    Sending& one = sending_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(one.bytes.data(), static_cast<int>(one.bytes.size()), MPI_BYTE, to, tag, ranks_,
              &one.request);
  }

  int was_started_ = 0;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::list<Sending> sending_;
  std::map<int, std::string> arriving_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] hiptune::RankTransport* hiptune_make_transport() {
  return new MpiTransport;
}
