// Chooses and names devices.
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <boxwood/boxwood.h>

#define DEVICE_CHOICES "auto|cpu|cuda[:N]"

typedef struct device_request {
    bool automatic; // the first GPU that starts, else the CPU
    bool numbered;  // a GPU was named with its index
    bxw_device device;
} device_request;

typedef struct device_text {
    char text[200];
} device_text;

// As --device takes it: "cpu", "cuda:0".
device_text device_name(bxw_device device);

// The device's model, processors and memory. False, with the reason, if it cannot be used.
bool device_describe(bxw_device device, device_text *description, bxw_error *error);

// Creates a context, and tells on which device.
bool device_open(device_request request, bxw_device *device, bxw_context **context);

#endif
