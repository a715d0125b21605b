// The share of the processors that Linux's control groups give this process, as a container does.
#ifndef BOXWOOD_CGROUP_H
#define BOXWOOD_CGROUP_H

// The tightest quota of the process's groups and their ancestors, in cores and rounded up; INT_MAX
// if there is none. `groups` is the file that lists them, and `mount` the folder of their
// hierarchies.
int bxw_cgroup_cores(const char *groups, const char *mount);

#endif
