// The standard headers, or for NVRTC, which has none, what Boxwood uses of them.
#ifndef BOXWOOD_DETAIL_PLATFORM_H
#define BOXWOOD_DETAIL_PLATFORM_H

#ifndef __CUDACC_RTC__
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#else
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#ifndef INT32_MAX
#define INT32_MAX 0x7fffffff
#endif
#ifndef FLT_MAX
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#endif
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#endif
#endif

#endif
