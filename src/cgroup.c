#include "cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Reads up to two numbers. Those that are missing, or are words such as "max", are 0.
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX];
    char line[64] = "";
    FILE *file =
        snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (file) {
        if (!fgets(line, sizeof line, file)) {
            line[0] = 0;
        }
        (void)fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static long long cores_of(const char *folder, int version) {
    long long numbers[3]; // the quota, and then its period
    read_numbers(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (version == 1) {
        read_numbers(folder, "cpu.cfs_period_us", numbers + 1);
    }
    return numbers[0] > 0 && numbers[1] > 0 ? ((numbers[0] - 1) / numbers[1]) + 1 : INT_MAX;
}

// In a container, the hierarchy's root may be the group itself, whose path then leads nowhere.
static long long cores_up_from(const char *mount, char *group, int version) {
    long long least = INT_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = 0;
        if (snprintf(folder, sizeof folder, "%s%s%s", mount, version == 2 ? "" : "/cpu", group) <
            PATH_MAX) {
            const long long cores = cores_of(folder, version);
            least = cores < least ? cores : least;
        }
    }
    return least;
}

// 0 unless the controllers, which commas part, are those of version 2 or include the processors'.
static int version_of(char *controllers) {
    if (!*controllers) {
        return 2;
    }
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), "cpu") == 0) {
            return 1;
        }
    }
    return 0;
}

int bxw_cgroup_cores(const char *groups, const char *mount) {
    long long least = INT_MAX;
    FILE *file = fopen(groups, "re");
    if (!file) {
        return INT_MAX;
    }
    // Each line is "id:controllers:path".
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const int version = group ? version_of(controllers) : 0;
        const long long cores =
            version ? cores_up_from(mount, strsep(&group, "\n"), version) : INT_MAX;
        least = cores < least ? cores : least;
    }
    (void)fclose(file);
    return (int)least;
}
