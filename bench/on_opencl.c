/* The CPU devices of PoCL and of Intel's OpenCL, which work in place in the problem's buffers.
 * Their thread counts and cache folders come from the environment. */
#include "config.h"

#include "bench/contestant.h"

#ifdef HAVE_OPENCL

#include "bench/workloads.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)
#define MAX_PLATFORMS 16
#define POCL "Portable Computing Language"
#define INTEL "Intel(R) OpenCL"

struct opencl_entry {
    const struct problem *problem;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[MAX_STEPS];
    cl_mem buffers[MAX_BUFFERS];
};

static void check(cl_int status, const char *call)
{
    if (status != CL_SUCCESS)
        stop("%s: OpenCL error %d", call, status);
}

static cl_device_id find_device(const char *platform)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return NULL;
    for (cl_uint i = 0; i < MIN(count, MAX_PLATFORMS); i++) {
        char name[256] = "";
        cl_device_id device = NULL;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strcmp(name, platform) == 0 &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    return NULL;
}

static const char *pocl_absence(void)
{
    return find_device(POCL) ? NULL : "OpenCL has no CPU device of PoCL's (pocl-opencl-icd)";
}

static const char *intel_absence(void)
{
    return find_device(INTEL)
               ? NULL
               : "OpenCL has no CPU device of Intel's (conda-forge's intel-opencl-rt)";
}

static char *build_options(const struct problem *problem, bool fast)
{
    /* The suite's twins need the collectives of OpenCL 3, and round as Kiln does. */
    if (!problem->workload->launch)
        return format_text(
            "-w -I%s/bench/suite/opencl -cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt",
            KILN_SOURCE_DIR);
    char *defines[DEFINES];
    defines_format(&problem->values, defines);
    char *options = format_text("-w -I%s/bench/opencl -DPARTS=%d %s %s %s %s %s %s",
                                KILN_SOURCE_DIR, OPENCL_PARTS, defines[0], defines[1], defines[2],
                                defines[3], defines[4], fast ? "-DFAST -cl-fast-relaxed-math" : "");
    for (int i = 0; i < DEFINES; i++)
        free(defines[i]);
    return options;
}

/* Prints the log if it fails. */
static bool build(struct opencl_entry *entry, cl_device_id device, bool fast)
{
    char *source = format_text("#include \"%s.cl\"\n", entry->problem->workload->name);
    char *options = build_options(entry->problem, fast);
    cl_int status = CL_SUCCESS;
    entry->program =
        clCreateProgramWithSource(entry->context, 1, (const char **)&source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(entry->program, 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[64 * KIB];
        clGetProgramBuildInfo(entry->program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s%s\n", source, log);
    }
    free(options);
    free(source);
    return status == CL_SUCCESS;
}

static void close_entry(void *opaque)
{
    struct opencl_entry *entry = opaque;
    for (int step = 0; step < MAX_STEPS && entry->kernels[step]; step++)
        clReleaseKernel(entry->kernels[step]);
    for (int i = 0; i < MAX_BUFFERS && entry->buffers[i]; i++)
        clReleaseMemObject(entry->buffers[i]);
    clReleaseProgram(entry->program);
    clReleaseCommandQueue(entry->queue);
    clReleaseContext(entry->context);
    free(entry);
}

static void *open_entry(const char *platform, const struct problem *problem,
                        const struct setting *setting)
{
    struct opencl_entry *entry = allocate(sizeof *entry);
    cl_device_id device = find_device(platform);
    cl_int status = CL_SUCCESS;
    entry->problem = problem;
    entry->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    entry->queue = clCreateCommandQueue(entry->context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    if (!build(entry, device, setting->fast)) {
        if (!setting->optional)
            stop("%s cannot build %s", platform, problem->workload->name);
        close_entry(entry);
        return NULL;
    }
    for (int i = 0; i < problem->buffer_count; i++) {
        entry->buffers[i] =
            clCreateBuffer(entry->context, CL_MEM_USE_HOST_PTR, problem->buffers[i].bytes,
                           problem->buffers[i].data, &status);
        check(status, "clCreateBuffer");
    }
    for (int step = 0; step < MAX_STEPS && problem->ranges[step].global[0]; step++) {
        entry->kernels[step] =
            clCreateKernel(entry->program, step ? "finish" : problem->workload->name, &status);
        check(status, "clCreateKernel");
        for (int i = 0; i < problem->buffer_count; i++)
            CHECK(clSetKernelArg(entry->kernels[step], (cl_uint)i, sizeof(cl_mem),
                                 &entry->buffers[i]));
        for (int i = 0; i < problem->number_count; i++)
            CHECK(clSetKernelArg(entry->kernels[step], (cl_uint)(problem->buffer_count + i),
                                 sizeof(cl_int), &problem->numbers[i]));
    }
    return entry;
}

static void *open_pocl(const struct problem *problem, const struct setting *setting)
{
    return open_entry(POCL, problem, setting);
}

static void *open_intel(const struct problem *problem, const struct setting *setting)
{
    return open_entry(INTEL, problem, setting);
}

static void enqueue(void *opaque)
{
    const struct opencl_entry *entry = opaque;
    for (int step = 0; step < MAX_STEPS && entry->kernels[step]; step++) {
        const struct range *range = &entry->problem->ranges[step];
        const cl_uint dimensions = range->global[2] ? 3 : range->global[1] ? 2 : 1;
        CHECK(clEnqueueNDRangeKernel(entry->queue, entry->kernels[step], dimensions, NULL,
                                     range->global, range->local, 0, NULL, NULL));
    }
}

static void finish(void *opaque)
{
    const struct opencl_entry *entry = opaque;
    CHECK(clFinish(entry->queue));
}

const struct contestant on_pocl = {"pocl",  "PoCL",      pocl_absence,    open_pocl,
                                   enqueue, close_entry, .finish = finish};
const struct contestant on_intel = {"intel", "Intel's OpenCL", intel_absence,   open_intel,
                                    enqueue, close_entry,      .finish = finish};

#else

static const char *absence(void)
{
    return "configure found no OpenCL (ocl-icd-opencl-dev)";
}

const struct contestant on_pocl = {"pocl", "PoCL", .absence = absence};
const struct contestant on_intel = {"intel", "Intel's OpenCL", .absence = absence};

#endif
