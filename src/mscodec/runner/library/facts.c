/* What a program may ask about the chip. The answers come from the runner. */
#include "runtime.h"

static const struct settings *settings(void) {
    lock(); /* the first call sets the process up */
    unlock();
    return npu.settings;
}

int32_t rtGetDevice(int32_t *device) {
    if (!device) return BAD_ARGUMENT;
    if (this_thread.device == NO_DEVICE) return NO_DEVICE_SET;
    *device = this_thread.device;
    return 0;
}

int32_t rtGetDeviceCount(int32_t *count) {
    if (!count) return BAD_ARGUMENT;
    *count = __builtin_popcountll(settings()->devices);
    return 0;
}

EXPORTED int32_t rtGetSocVersion(char *name, uint32_t room) {
    const char *version = settings()->soc_version;
    if (!name || room <= strlen(version)) return BAD_ARGUMENT;
    strcpy(name, version);
    return 0;
}

EXPORTED int32_t rtGetAiCoreCount(uint32_t *count) {
    if (!count) return BAD_ARGUMENT;
    *count = (uint32_t)settings()->cube_cores;
    return 0;
}

/* Launchers only pass this address on to their kernels. */
EXPORTED int32_t rtGetC2cCtrlAddr(uint64_t *address, uint32_t *size) {
    static const uint64_t registers[4];
    if (!address || !size) return BAD_ARGUMENT;
    *address = (uintptr_t)registers, *size = sizeof registers;
    return 0;
}

/* Kernels do not run, so they have no limits. triton-ascend 3.2 imports this. */
EXPORTED int32_t rtDeviceSetLimit(int32_t device, UNUSED uint32_t type, UNUSED uint32_t value) {
    settings();
    return is_device(device) ? 0 : NO_SUCH_DEVICE;
}
