// First hits and occlusion for a batch of rays, or for the rays of sensors.
#ifndef BOXWOOD_QUERY_RAYS_H
#define BOXWOOD_QUERY_RAYS_H

#include "boxwood/detail/cast.h"
#include "poses.h"
#include "query/batch.h"
#include "query/list.h"

typedef struct BXW_ALIGN16 bxw_pattern_ray {
    bxw_vec origin;
    uint32_t unused;
    bxw_vec direction;
} bxw_pattern_ray;

// A sensor as its rays read it.
typedef struct BXW_ALIGN16 bxw_sensor {
    bxw_matrix rotation;
    bxw_vec position; // in the frame of the search
    bxw_selection selection;
    uint32_t active;
} bxw_sensor;

typedef struct bxw_ray_job {
    bxw_batch batch;
    bxw_array origins, directions, t_min, t_max;
    bxw_array ignore, ignore_geometry, ignore_instance;
    bxw_array front, steps;
    bxw_array occluded; // if wanted, it is the only output

    // In place of origins and directions. The batch's selections have a row for each sensor.
    const bxw_pattern_ray *pattern;
    uint32_t pattern_size;
    bxw_pose_arrays poses;
    bxw_array active;
    bxw_sensor *sensors;

    bxw_list_job list; // for all hits, which are then the rows of the outputs
} bxw_ray_job;

// Runs for each sensor before the search.
BXW_SHARED void rays_sensor_step(const bxw_ray_job *job, uint32_t index) {
    const bxw_pose pose = pose_read(&job->poses, index);
    const bxw_sensor sensor = {
        bxw_narrow_matrix(pose.matrix),
        bxw_narrow(bxw_subtract64(pose.translation, bxw_tree_anchor(&job->batch.tree))),
        batch_selection(&job->batch, index),
        !job->active.data || bxw_array_integer(&job->active, index, 0) != 0};
    job->sensors[index] = sensor;
}

BXW_SHARED bool rays_is_active(const bxw_ray_job *job, uint32_t row) {
    return !job->active.data || job->sensors[row / job->pattern_size].active;
}

BXW_SHARED bxw_name rays_ignored(const bxw_ray_job *job, uint32_t row) {
    bxw_name name = bxw_no_name();
    if (job->ignore.data) {
        // A geometry that is out of range must not pass for the default.
        name.geometry = batch_number(&job->ignore_geometry, row, 0, 0);
        name.face = name.geometry < 0 ? -1 : batch_number(&job->ignore, row, 0, -1);
        BXW_UNROLL
        for (int level = 0; level < BXW_MAX_NESTING; level++) {
            name.instances[level] = (uint32_t)level < job->batch.nesting
                                        ? batch_number(&job->ignore_instance, row, level, -1)
                                        : -1;
        }
    }
    return name;
}

// The ray of a row that is not a sensor's, with its origin in the frame of the search.
BXW_SHARED bxw_ray rays_listed(const bxw_ray_job *job, uint32_t row) {
    bxw_ray ray = bxw_ray_make(bxw_array_position(&job->origins, row, job->batch.tree.mesh.origin),
                               bxw_array_vec(&job->directions, row));
    ray.t_min = (float)bxw_array_real(&job->t_min, row, 0);
    ray.t_max = (float)bxw_array_real(&job->t_max, row, 0);
    ray.selection = batch_selection(&job->batch, row);
    ray.ignore = rays_ignored(job, row);
    return ray;
}

BXW_SHARED bxw_ray rays_read(const bxw_ray_job *job, uint32_t row) {
    if (!job->pattern) {
        return rays_listed(job, row);
    }
    bxw_sensor sensor;
    bxw_pattern_ray own;
    bxw_load(&sensor, &job->sensors[row / job->pattern_size], sizeof sensor);
    bxw_load(&own, &job->pattern[row % job->pattern_size], sizeof own);
    bxw_ray ray = bxw_ray_make(bxw_add(sensor.position, bxw_apply(sensor.rotation, own.origin)),
                               bxw_apply(sensor.rotation, own.direction));
    ray.t_min = (float)job->t_min.constant;
    ray.t_max = sensor.active ? (float)job->t_max.constant : -1;
    ray.selection = sensor.selection;
    return ray;
}

// The primitive that a ray passes through in a mesh whose instance has this id, or BXW_NONE.
BXW_SHARED uint32_t rays_ignored_in(bxw_name ignore, const bxw_tree_data *mesh, uint32_t id) {
    return ignore.instances[0] < 0 || ignore.instances[0] == (int32_t)id
               ? bxw_face_primitive(mesh, ignore.geometry, ignore.face)
               : BXW_NONE;
}

// A ray in the frame of the one mesh that it can reach.
typedef struct mesh_ray {
    bxw_vec origin, direction;
    float t_min, t_max;
    uint32_t ignored; // primitive
    bool valid;
} mesh_ray;

BXW_SHARED void rays_start(const mesh_ray *ray, bxw_ray_walk *walk) {
    bxw_ray_limit(walk, ray->t_min, ray->t_max);
    bxw_ray_aim(walk, ray->origin, ray->direction, ray->ignored);
    if (ray->valid) {
        bxw_ray_enter(walk, bxw_root_start());
    }
}

// As it is given.
BXW_SHARED mesh_ray rays_outside(bxw_ray ray, uint32_t ignored) {
    const mesh_ray own = {
        ray.origin, ray.direction,
        ray.t_min,  ray.t_max,
        ignored,    bxw_ray_is_valid(ray.origin, ray.direction, ray.t_min, ray.t_max)};
    return own;
}

// In an instance of the batch's scene, whatever the worlds.
BXW_SHARED mesh_ray rays_in_instance(const bxw_ray_job *job, bxw_ray ray,
                                     const bxw_instance *instance, const bxw_tree_data *mesh) {
    const bxw_frame outer = {job->batch.data, ray.origin, ray.direction, 1, 1};
    bxw_frame frame = outer;
    bxw_gate gate;
    bxw_load(&gate, &instance->gate, sizeof gate);
    bxw_frame_enter(BXW_PROBE_RAY, &frame, &outer, &gate, instance);
    mesh_ray own = rays_outside(
        ray, job->ignore.data ? rays_ignored_in(ray.ignore, mesh, instance->id) : BXW_NONE);
    own.origin = frame.position;
    own.direction = frame.direction;
    own.valid = own.valid && bxw_gate_admits(&gate, ray.selection) &&
                bxw_ray_is_valid(frame.position, frame.direction, 0, 0);
    return own;
}

BXW_SHARED mesh_ray rays_in_sole(const bxw_ray_job *job, uint32_t row) {
    const bxw_batch *batch = &job->batch;
    const bxw_ray ray = rays_read(job, row);
    if (!batch->nesting) {
        return rays_outside(ray, BXW_NONE);
    }
    mesh_ray own = rays_in_instance(job, ray, batch->tree.instances, &batch->sole);
    own.valid = own.valid && batch_in_sole_world(batch, ray.selection);
    return own;
}

BXW_SHARED mesh_ray rays_in_bare(const bxw_ray_job *job, uint32_t row) {
    const bxw_ray ray = rays_listed(job, row);
    return rays_outside(ray,
                        bxw_face_primitive(&job->batch.tree, ray.ignore.geometry, ray.ignore.face));
}

BXW_SHARED void rays_store(const bxw_ray_job *job, uint32_t row, const bxw_trail *trail,
                           int32_t steps) {
    if (job->occluded.data) {
        array_set_integer(&job->occluded, row, 0, trail->record != BXW_NONE);
    } else if (rays_is_active(job, row)) {
        batch_store_trail(&job->batch, row, trail);
        array_set_integer(&job->steps, row, 0, steps);
    }
}

// The winner so far in a scene of one level.
typedef struct flat_best {
    float measure;
    uint32_t record, instance;
} flat_best;

// By the rule of bxw_trail_offer, for a winner that is no further.
BXW_SHARED void flat_best_offer(flat_best *best, const bxw_instance *instances, uint32_t instance,
                                bxw_winner found) {
    if (found.record != BXW_NONE &&
        (best->record == BXW_NONE || found.measure < best->measure || instance < best->instance ||
         (instance == best->instance && instances[instance].gate.tree->faces[found.record] <
                                            instances[instance].gate.tree->faces[best->record]))) {
        const flat_best better = {found.measure, found.record, instance};
        *best = better;
    }
}

BXW_SHARED void rays_store_best(const bxw_ray_job *job, uint32_t row, flat_best best,
                                int32_t steps) {
    const bxw_winner winner = {best.measure, best.record};
    const bxw_trail trail = batch_flat_trail(&job->batch, best.instance, winner);
    rays_store(job, row, &trail, steps);
}

// A search of one mesh, which is the bare tree or else the batch's sole mesh, uses these four.
BXW_SHARED const bxw_tree_data *rays_mesh(bool bare, const bxw_ray_job *job) {
    return bare ? &job->batch.tree : &job->batch.sole;
}

BXW_SHARED mesh_ray rays_in_mesh(bool bare, const bxw_ray_job *job, uint32_t row) {
    return bare ? rays_in_bare(job, row) : rays_in_sole(job, row);
}

BXW_SHARED void rays_start_in_mesh(bool bare, const bxw_ray_job *job, uint32_t row,
                                   bxw_ray_walk *walk) {
    const mesh_ray ray = rays_in_mesh(bare, job, row);
    rays_start(&ray, walk);
}

BXW_SHARED void rays_store_in_mesh(bool bare, bxw_layout layout, const bxw_ray_job *job,
                                   uint32_t row, bxw_winner winner, int32_t steps, bool any_hit) {
    if (any_hit) {
        array_set_integer(&job->occluded, row, 0, winner.record != BXW_NONE);
    } else if (bare) {
        batch_store_winner(layout, &job->batch, row, winner);
        array_set_integer(&job->steps, row, 0, steps);
    } else {
        const flat_best best = {winner.measure, winner.record, 0};
        rays_store_best(job, row, best, steps);
    }
}

BXW_SHARED bxw_placement64 rays_placement64(const bxw_ray_job *job, uint32_t row,
                                            const bxw_trail *trail) {
    if (!job->pattern) {
        return batch_placement64(job->batch.data, trail, bxw_array_vec64(&job->origins, row),
                                 bxw_array_vec64(&job->directions, row));
    }
    const bxw_pose pose = pose_read(&job->poses, row / job->pattern_size);
    const bxw_pattern_ray own = job->pattern[row % job->pattern_size];
    return batch_placement64(
        job->batch.data, trail,
        bxw_add64(pose.translation, bxw_apply64(pose.matrix, bxw_widen(own.origin))),
        bxw_apply64(pose.matrix, bxw_widen(own.direction)));
}

// The hit on a triangle in double. Near an edge the exact ray may pass outside the face that won in
// float32. Its plane still gives the best t, unless the ray is so nearly parallel to it that the
// crossing is further off than float32 can explain; then the search's own answer stands.
// The same goes for a crossing just past an end of the ray, which is moved to that end.
BXW_SHARED bxw_contact64 rays_refine(const bxw_placement64 *at, bxw_triangle64 triangle,
                                     bxw_contact found, double t_min, double t_max,
                                     float tolerance) {
    const bxw_line64 line = bxw_line_make64(at->position, at->direction);
    const bxw_shadow64 shadow = bxw_project64(line, triangle);
    const bxw_contact64 crossing =
        bxw_plane_contact64(line, shadow.depth, bxw_cross64(shadow.x, shadow.y));
    const bool held = crossing.measure < t_min || crossing.measure > t_max;
    const bxw_contact64 inside =
        bxw_point_triangle64(held ? bxw_add_scaled64(at->position, at->direction,
                                                     crossing.measure < t_min ? t_min : t_max)
                                  : bxw_triangle_point64(triangle, crossing.u, crossing.v),
                             triangle);
    bxw_contact64 contact = {found.measure, found.u, found.v};
    const bool within = !held && crossing.u >= 0 && crossing.v >= 0 && crossing.u + crossing.v <= 1;
    if (within || inside.measure <= tolerance) {
        contact = within ? crossing : inside;
        contact.measure = crossing.measure;
    }
    return contact;
}

BXW_SHARED bxw_surface64 rays_surface64(const bxw_ray_job *job, uint32_t row,
                                        const bxw_trail *trail, const bxw_ray *ray,
                                        bxw_surface found) {
    const bxw_placement64 at = rays_placement64(job, row, trail);
    const bxw_primitive64 face = batch_primitive64(trail);
    const double t_min = bxw_max64(bxw_array_real(&job->t_min, row, 0), 0);
    const double t_max = bxw_array_real(&job->t_max, row, 0);
    bxw_surface64 surface;
    if (bxw_shape_is_flat(face.shape)) {
        const bxw_placement rough =
            bxw_trail_placement(job->batch.data, trail, ray->origin, ray->direction);
        const bxw_triangle corners = bxw_trail_primitive(trail).corners;
        const float size =
            bxw_max3(bxw_magnitude3(corners.a, corners.b, corners.c), bxw_magnitude(rough.position),
                     bxw_magnitude(ray->origin) * rough.stretch);
        surface = bxw_hit_triangle64(
            &at, face.corners,
            rays_refine(&at, face.corners, found.contact, t_min, t_max, size * 0x1p-21F));
    } else {
        surface = bxw_hit_solid64(&at, face, trail->measure, found.front);
    }
    surface.contact.measure = bxw_min64(bxw_max64(surface.contact.measure, t_min), t_max);
    batch_face_contact64(trail, &surface.contact);
    return surface;
}

BXW_SHARED void rays_finish_step(const bxw_ray_job *job, uint32_t row) {
    if (!rays_is_active(job, row)) {
        return;
    }
    const bxw_trail trail = batch_name_winner(&job->batch, row);
    bxw_surface64 surface = batch_miss(&job->batch);
    if (trail.record != BXW_NONE && job->batch.detailed) {
        const bxw_ray ray = rays_read(job, row);
        const bxw_surface found =
            bxw_ray_surface(job->batch.data, &trail, ray.origin, ray.direction);
        surface = job->batch.precise ? rays_surface64(job, row, &trail, &ray, found)
                                     : batch_widen(&trail, found);
    }
    batch_store_surface(&job->batch, row, surface);
    array_set_integer(&job->front, row, 0, surface.front);
}

#endif
