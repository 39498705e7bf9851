// The measuring worker.
#include "workers/measure_service.hpp"
#include "workers/server.hpp"

int main() {
  using namespace hiptune;
  Server server;
  MeasureService service(
      open_device, server.spans(), [&](const Step& step) { server.send(step); },
      [&](const HostRequest& host_request) {
        return std::get<HostRequest>(server.ask(host_request)).content;
      });
  return server.serve([] { return Hello{.devices = list_devices()}; },
                      [&](Body request) { return service.answer(std::move(request)); });
}
