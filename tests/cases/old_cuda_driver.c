// Stands in for a CUDA 12.4 driver whose one GPU is in exclusive-process mode and taken. Each rank
// of an MPI job sees another MIG instance of it.
#include <stdlib.h>
#include <string.h>

int cuInit(unsigned flags) { return strstr(getenv("CUDA_MPS_PIPE_DIRECTORY"), "shared") ? 805 : 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDriverGetVersion(int* version) { return *version = 12040, 0; }
int cuDeviceGetName(char* name, int bytes, int device) { return strcpy(name, "old"), 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = 1 << 30, 0; }
int cuDeviceGetPCIBusId(char* id, int bytes, int device) { return strcpy(id, "0000:01:00.0"), 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) { return 46; }
int cuGetErrorName(int error, const char** name) { return *name = "refused", 0; }
int cuGetErrorString(int error, const char** text) { return *text = "refused", 0; }

int cuDeviceGetUuid_v2(char* uuid, int device) {
  const char* rank = getenv("OMPI_COMM_WORLD_RANK");
  return strcpy(uuid, rank ? rank : ""), 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { warp_size = 10, compute_mode = 20, major = 75, minor = 76, shared_bytes = 97 };
  static const int values[] = {
      [warp_size] = 32, [compute_mode] = 3, [major] = 9, [shared_bytes] = 65536};
  return *value = attribute == minor ? 0 : values[attribute] ? values[attribute] : 1024, 0;
}
