/* Code and vm.max_map_count. The tests count most of that limit as taken, to reach it quickly. */
#include "base/mappings.h"
#include "tests/support/rig.h"
#include "tests/support/usage.h"

#include <stdlib.h>

#define VALUE_OF_P "KILN_PARAMS(KILN_SCALAR(int, p, 0))\n" KERNEL_OF("KILN_PARAM(p)")
#define ROOM 200

static size_t limit(void)
{
    return strtoul(RUN("cat", "/proc/sys/vm/max_map_count").out, NULL, 10);
}

START_TEST(the_caches_of_all_devices_together_keep_to_half_of_the_mappings)
{
    OK(mappings_take(limit() / 2 - ROOM));
    struct rig rigs[2] = {rig_open(OPTIONS("rtc=tcc")), rig_open(OPTIONS("rtc=tcc"))};
    for (int p = 0; p < 4 * ROOM; p++) {
        kiln_kernel *kernel = rig_kernel(&rigs[p % 2], VALUE_OF_P, p);
        ck_assert_int_eq(rig_run(&rigs[p % 2], kernel), p);
        kiln_kernel_destroy(kernel);
    }
    const long held = usage_now().mappings;
    for (int i = 0; i < 2; i++) {
        ck_assert_int_gt(rig_stat(&rigs[i], "cache.memory.bytes"), 0);
        OK(kiln_device_set(rigs[i].device, "memory_cache_size=0"));
    }
    ck_assert_int_le(held - usage_now().mappings, ROOM);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
}
END_TEST

START_TEST(live_kernels_are_refused_while_the_application_still_has_mappings)
{
    OK(mappings_take(limit() / 8 * 7 - ROOM));
    struct rig rig = rig_open(OPTIONS("rtc=tcc"));
    kiln_program *program = NULL;
    OK(kiln_program_from_source(rig.device, NULL, VALUE_OF_P, NULL, &program));
    kiln_kernel *kernels[ROOM + 1];
    kiln_status status = KILN_OK;
    int count = 0;
    for (; count <= ROOM && status == KILN_OK; count++) {
        const kiln_param param = kiln_param_int("p", count);
        status = kiln_specialize(program, "k", &param, 1, &kernels[count]);
    }
    FAILS(status, KILN_ERR_NO_MEMORY, "vm.max_map_count");
    ck_assert_int_eq(rig_run(&rig, kernels[5]), 5);
    while (count > 0)
        kiln_kernel_destroy(kernels[--count]);
    kernels[0] = rig_kernel(&rig, VALUE_OF_P, ROOM);
    ck_assert_int_eq(rig_run(&rig, kernels[0]), ROOM);
    kiln_kernel_destroy(kernels[0]);
    kiln_program_destroy(program);
    rig_close(&rig);
}
END_TEST

TEST_GROUP(mappings)
{
    tcase_add_test(group, the_caches_of_all_devices_together_keep_to_half_of_the_mappings);
    tcase_add_test(group, live_kernels_are_refused_while_the_application_still_has_mappings);
}
