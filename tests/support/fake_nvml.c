/* A stand-in for libnvidia-ml with one GPU. Each call reads the file named by FAKE_NVML, whose
   lines are "name value". A figure that is absent is "not supported". Only the _v2 process list
   exists, as on older drivers. With "mig 1" it has two instances, 0 and 2, and the processes are
   on the last. As on a real card, only the instances then tell their memory and processes. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK = 0, NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7 };
#define CARD ((void *)1)
#define IDLE_INSTANCE ((void *)2)
#define USED_INSTANCE ((void *)3)
typedef unsigned long long Bytes;
typedef struct { unsigned pid; Bytes used; unsigned gpu_instance, compute_instance; } Process;

static long long get(const char *name, long long otherwise) {
  char key[64];
  long long value;
  FILE *file = fopen(getenv("FAKE_NVML"), "r");
  while (file && fscanf(file, "%63s %lld", key, &value) == 2)
    if (!strcmp(key, name)) otherwise = value;
  if (file) fclose(file);
  return otherwise;
}

static int figure(const char *name, unsigned *out) {
  *out = get(name, 0);
  return get(name, -1) < 0 ? NOT_SUPPORTED : OK;
}

/* Lists pid0, pid1... while they live. A process that has ended gives its memory back. */
static unsigned list(Process *out) {
  unsigned count = 0;
  for (int n = 0; n < 8; n++) {
    char pid_key[16], bytes_key[16];
    sprintf(pid_key, "pid%d", n);
    sprintf(bytes_key, "bytes%d", n);
    long long pid = get(pid_key, 0);
    char link[64], target[8];
    sprintf(link, "/proc/%lld/exe", pid);
    if (pid && (pid > 4194304 || readlink(link, target, sizeof target) > 0))
      out[count++] = (Process){pid, get(bytes_key, -1), 0, 0};
  }
  return count;
}

int nvmlInitWithFlags(unsigned flags) { return get("init_error", OK); }

int nvmlDeviceGetCount_v2(unsigned *count) {
  while (get("hang", 0)) usleep(100000);
  if (get("crash", 0)) raise(SIGKILL);
  *count = get("count", 1);
  return OK;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **handle) {
  *handle = CARD;
  return get("handle_error", OK);
}

int nvmlDeviceGetName(void *handle, char *out, unsigned size) {
  strcpy(out, get("garbled_name", 0) ? "\xf8\x95" : "Fake GPU");
  return OK;
}

int nvmlDeviceGetUUID(void *handle, char *out, unsigned size) {
  strcpy(out, handle == CARD ? "GPU-fake" : handle == IDLE_INSTANCE ? "MIG-idle" : "MIG-used");
  return OK;
}

int nvmlDeviceGetMigMode(void *handle, unsigned *current, unsigned *pending) { return figure("mig", current); }
int nvmlDeviceGetMaxMigDeviceCount(void *handle, unsigned *count) { *count = 7; return OK; }

int nvmlDeviceGetMigDeviceHandleByIndex(void *handle, unsigned index, void **instance) {
  *instance = index ? USED_INSTANCE : IDLE_INSTANCE;
  return index == 0 || index == 2 ? OK : NOT_FOUND;
}

int nvmlDeviceGetUtilizationRates(void *handle, unsigned *rates) {
  return get("mig", 0) ? NOT_SUPPORTED : figure("busy", rates);
}

int nvmlDeviceGetTemperature(void *handle, int sensor, unsigned *out) { return figure("celsius", out); }
int nvmlDeviceGetPowerUsage(void *handle, unsigned *out) { return figure("milliwatts", out); }

int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, Bytes *out) {
  *out = get("throttle", 0);
  return OK;
}

int nvmlDeviceGetMemoryInfo(void *handle, Bytes *total_free_used) {
  Process processes[8];
  if (handle == CARD && get("mig", 0)) return NO_PERMISSION;
  Bytes used = get("unlisted", 0);
  for (unsigned n = handle == IDLE_INSTANCE ? 0 : list(processes); n--;)
    if (processes[n].used != (Bytes)-1) used += processes[n].used;
  total_free_used[0] = get("total", 16LL << 30);
  total_free_used[1] = total_free_used[0] - used;
  total_free_used[2] = used;
  return OK;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void *handle, unsigned *count, Process *out) {
  Process processes[8];
  if (handle == CARD && get("mig", 0)) return NO_PERMISSION;
  *count = handle == IDLE_INSTANCE ? 0 : list(out ? out : processes);
  return out || !*count ? OK : INSUFFICIENT_SIZE;
}
