// The searches of wide8 meshes of triangles in vector code.
#ifndef BOXWOOD_CPU_LANES_TASKS_H
#define BOXWOOD_CPU_LANES_TASKS_H

#include "cpu/kernel.h"

struct bxw_ray_job;

void CPU_NAME(trace_in_lanes)(bxw_pool *pool, const struct bxw_ray_job *job);

// Of a bxw_ray_job for which hits_take_bare_search holds.
bxw_task CPU_NAME(list_hits_in_lanes);

// Of a bxw_point_job: for a bare mesh, and for a scene with one level of instances.
bxw_task CPU_NAME(search_in_lanes), CPU_NAME(search_scene_in_lanes);
// What the second falls back on, a query at a time.
bxw_task CPU_NAME(search_singly);
// Of a bxw_sign_job whose bare mesh is open, in any layout; up to MOST_WOUND points a task.
enum { MOST_WOUND = 2048 };
bxw_task CPU_NAME(wind_in_lanes);

#endif
