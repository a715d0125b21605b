// CPU quotas, read from files like those that Linux shows a process.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgroup.h"

static int enter_new_folder(void **state) {
    *state = strdup("cgroup-XXXXXX");
    return !*state || !mkdtemp(*state) || chdir(*state) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    const int failed = chdir("..") != 0 || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
    free(*state);
    return failed;
}

static void write_file(const char *path, const char *text) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, S_IRWXU);
        free(folder);
    }
    FILE *file = fopen(path, "w");
    const bool written = file && fputs(text, file) >= 0;
    assert_true(file && fclose(file) == 0 && written);
}

static int cores(void) {
    return bxw_cgroup_cores("groups", "mount");
}

static void without_a_quota_there_is_no_limit(void **state) {
    (void)state;
    assert_int_equal(cores(), INT_MAX);
    write_file("groups", "1:cpu:/\n0::/job\nnonsense\n");
    assert_int_equal(cores(), INT_MAX);
    write_file("mount/job/cpu.max", "max 100000\n");
    write_file("mount/cpu.max", "");
    write_file("mount/cpu/cpu.cfs_quota_us", "-1\n");
    write_file("mount/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cores(), INT_MAX);
}

static void a_quota_is_rounded_up_to_whole_cores(void **state) {
    (void)state;
    write_file("groups", "0::/\n");
    write_file("mount/cpu.max", "400000 100000\n");
    assert_int_equal(cores(), 4);
    write_file("mount/cpu.max", "125000 50000\n");
    assert_int_equal(cores(), 3);
    write_file("mount/cpu.max", "1000 100000\n");
    assert_int_equal(cores(), 1);
}

static void the_tightest_of_a_group_and_its_ancestors_counts(void **state) {
    (void)state;
    write_file("groups", "0::/pods/a:b/job\n");
    write_file("mount/pods/other/cpu.max", "100000 100000\n");
    write_file("mount/pods/a:b/job/cpu.max", "800000 100000\n");
    assert_int_equal(cores(), 8);
    write_file("mount/pods/cpu.max", "600000 100000\n");
    assert_int_equal(cores(), 6);
}

static void version_1_is_read_also_where_a_container_sees_its_group_as_the_root(void **state) {
    (void)state;
    write_file("groups", "5:cpuset:/other\n4:cpuacct,cpu:/docker/abc\n0::/\n");
    write_file("mount/cpu/other/cpu.cfs_quota_us", "100000\n");
    write_file("mount/cpu/other/cpu.cfs_period_us", "100000\n");
    write_file("mount/cpu/cpu.cfs_quota_us", "500000\n");
    write_file("mount/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cores(), 5);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(without_a_quota_there_is_no_limit),
        IN_A_FOLDER(a_quota_is_rounded_up_to_whole_cores),
        IN_A_FOLDER(the_tightest_of_a_group_and_its_ancestors_counts),
        IN_A_FOLDER(version_1_is_read_also_where_a_container_sees_its_group_as_the_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
