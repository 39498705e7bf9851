// hiptune-read-source REQUEST REPLY reads a ReadRequest from the first file, and writes KernelFacts
// or {"error": ...} to the second. `hiptune init` runs it.
#include <cstdio>

#include "init/reader/read_kernel.hpp"
#include "support/files.hpp"
#include "support/messages.hpp"

int main(int argc, char** argv) {
  using namespace hiptune;
  if (argc != 3) {
    std::fputs("This program is a part of `hiptune init`, which runs it.\n", stderr);
    return 2;
  }
  // CBOR takes any bytes as text, and neither paths nor sources need be UTF-8.
  nlohmann::json reply;
  try {
    reply = reader::read_kernel(nlohmann::json::from_cbor(read_bytes(argv[1], kMiB)));
  } catch (const InputError& error) {
    reply = {{"error", error.what()}};
  }
  std::string bytes;
  nlohmann::json::to_cbor(reply, bytes);
  replace_file(argv[2], bytes, Durability::survives_kill);
}
