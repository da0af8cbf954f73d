/* All of libmscodec_state.so. */
#include "npu.h"

struct npu npu = {.set_up = PTHREAD_ONCE_INIT};
_Thread_local struct npu_thread this_thread = {.device = NO_DEVICE};
