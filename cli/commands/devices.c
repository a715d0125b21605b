#include "commands/commands.h"

static void print_device(FILE *stream, bxw_device device) {
    device_text description;
    bxw_error error;
    bool usable = device_describe(device, &description, &error);
    fprintf(stream, "%-8s%s%s\n", device_name(device).text,
            usable ? "" : "not usable: ", usable ? description.text : error.message);
}

static bool run_devices(const command_options *options, output_file *output) {
    print_device(output->stream, (bxw_device){BXW_DEVICE_CPU, 0});
    int gpu_count = 0;
    bxw_error error;
    if (bxw_cuda_device_count(&gpu_count, &error) != BXW_OK) {
        fprintf(output->stream, "%-8snone: %s\n", "cuda", error.message);
    }
    for (int index = 0; index < gpu_count; index++) {
        print_device(output->stream, (bxw_device){BXW_DEVICE_CUDA, index});
    }
    bxw_device chosen;
    bxw_context *context = NULL;
    if (!device_open(options->device, &chosen, &context)) {
        return false;
    }
    bxw_context_destroy(context);
    fprintf(output->stream, "%-8s%s, %s\n", "auto", device_name(chosen).text,
            chosen.kind == BXW_DEVICE_CUDA ? "the first usable GPU" : "as no GPU is usable");
    return true;
}

const command DEVICES_COMMAND = {
    .name = "devices",
    .synopsis = "",
    .summary = "List the devices, and say which one runs by default",
    .details = "A device that cannot be used is listed with the reason.\n",
    .run = run_devices,
};
