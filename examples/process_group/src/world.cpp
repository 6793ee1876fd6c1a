#include "pg/world.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>
#include <system_error>

#include "pg/check.h"

namespace pg {

// Carries bytes from one rank to another, a chunk at a time.
struct World::Channel {
  sem_t empty;
  sem_t full;
  char chunk[64 * 1024];
};

namespace {

void acquire(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "sem_wait");
  }
}

bool run_rank(World& world, const std::function<bool(World&)>& body) {
  try {
    int gpus = 0;
    PG_CHECK(cudaGetDeviceCount(&gpus));
    PG_CHECK(cudaSetDevice(world.rank() % gpus));
    return body(world);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rank %d: %s\n", world.rank(), error.what());
    return false;
  }
}

// When one rank fails, the others would wait for it forever, so they are stopped.
bool wait_for(std::set<pid_t> ranks, bool healthy) {
  while (!ranks.empty()) {
    if (!healthy) {
      for (pid_t rank : ranks) kill(rank, SIGKILL);
    }
    int status = 0;
    const pid_t ended = wait(&status);
    if (ended < 0 && errno != EINTR) return false;
    if (ranks.erase(ended) && !(WIFEXITED(status) && WEXITSTATUS(status) == 0)) healthy = false;
  }
  return healthy;
}

}  // namespace

bool World::launch(int size, const std::function<bool(World&)>& body) {
  require(size > 0, "a job needs at least one rank");
  const size_t count = static_cast<size_t>(size) * size;
  const size_t bytes = count * sizeof(Channel);
  void* shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  Channel* channels = static_cast<Channel*>(shared);
  for (size_t i = 0; i < count; ++i) {
    sem_init(&channels[i].empty, /*pshared=*/1, 1);
    sem_init(&channels[i].full, /*pshared=*/1, 0);
  }

  std::fflush(nullptr);
  std::set<pid_t> ranks;
  bool started = true;
  for (int rank = 0; rank < size && started; ++rank) {
    const pid_t child = fork();
    if (child == 0) {
      World world(rank, size, channels);
      const bool succeeded = run_rank(world, body);
      std::fflush(nullptr);
      _exit(succeeded ? 0 : 1);
    }
    started = child > 0;
    if (started) {
      ranks.insert(child);
    } else {
      std::perror("fork");
    }
  }
  const bool succeeded = wait_for(ranks, started);
  munmap(shared, bytes);
  return succeeded;
}

World::Channel& World::channel(int from, int to) {
  require(from != to && std::min(from, to) >= 0 && std::max(from, to) < size_, "no such peer");
  return channels_[from * size_ + to];
}

void World::send(const void* data, size_t bytes, int peer) {
  Channel& out = channel(rank_, peer);
  for (size_t done = 0; done < bytes; done += sizeof out.chunk) {
    acquire(out.empty);
    std::memcpy(out.chunk, static_cast<const char*>(data) + done, std::min(bytes - done, sizeof out.chunk));
    sem_post(&out.full);
  }
}

void World::receive(void* data, size_t bytes, int peer) {
  Channel& in = channel(peer, rank_);
  for (size_t done = 0; done < bytes; done += sizeof in.chunk) {
    acquire(in.full);
    std::memcpy(static_cast<char*>(data) + done, in.chunk, std::min(bytes - done, sizeof in.chunk));
    sem_post(&in.empty);
  }
}

void World::broadcast(void* data, size_t bytes, int root) {
  if (rank_ != root) return receive(data, bytes, root);
  for (int peer = 0; peer < size_; ++peer) {
    if (peer != root) send(data, bytes, peer);
  }
}

// No rank has heard from all the others before all have arrived.
void World::barrier() { all_gather(char{}); }

}  // namespace pg
