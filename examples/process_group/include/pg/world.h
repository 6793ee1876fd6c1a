#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace pg {

// One rank's view of the processes of a job, which pass messages through shared host memory.
class World {
 public:
  // Runs `body` in `size` new processes, each on GPU `rank % count`, and returns whether all succeeded.
  // Call it before anything touches the GPU runtime, which does not survive a fork.
  static bool launch(int size, const std::function<bool(World&)>& body);

  int rank() const { return rank_; }
  int size() const { return size_; }
  int next() const { return (rank_ + 1) % size_; }
  int previous() const { return (rank_ + size_ - 1) % size_; }

  void send(const void* data, size_t bytes, int peer);
  void receive(void* data, size_t bytes, int peer);
  void broadcast(void* data, size_t bytes, int root);
  void barrier();

  // Every rank's value, by rank.
  template <class T>
  std::vector<T> all_gather(const T& value) {
    static_assert(std::is_trivially_copyable<T>::value, "values travel as bytes");
    std::vector<T> values(size_, value);
    for (int root = 0; root < size_; ++root) broadcast(&values[root], sizeof(T), root);
    return values;
  }

 private:
  struct Channel;

  World(int rank, int size, Channel* channels) : rank_(rank), size_(size), channels_(channels) {}
  Channel& channel(int from, int to);

  int rank_;
  int size_;
  Channel* channels_;
};

}  // namespace pg
