#include "pose.h"

#include "random.h"
#include "suite.h"

static pose from_columns(vec x, vec y, vec z, vec shift) {
    return (pose){
        {{{x.x, y.x, z.x}, shift.x}, {{x.y, y.y, z.y}, shift.y}, {{x.z, y.z, z.z}, shift.z}}};
}

pose scaled_pose(vec scales, vec position) {
    return from_columns(xyz(scales.x, 0, 0), xyz(0, scales.y, 0), xyz(0, 0, scales.z), position);
}

pose pose_at(vec position) {
    return scaled_pose(xyz(1, 1, 1), position);
}

static vec turned(const double *quaternion, vec from) {
    const vec axis = xyz(quaternion[0], quaternion[1], quaternion[2]);
    const double w = quaternion[3];
    return along(from, cross(axis, along(cross(axis, from), from, w)),
                 2 / (dot(axis, axis) + w * w));
}

pose pose_of(stance given) {
    return from_columns(turned(given.quaternion, xyz(given.scales.x, 0, 0)),
                        turned(given.quaternion, xyz(0, given.scales.y, 0)),
                        turned(given.quaternion, xyz(0, 0, given.scales.z)), given.position);
}

stance random_stance(pose_kind kind, double spread) {
    const vec position = scale(random_vec(), spread), axis = rounded(random_vec());
    const vec powers = random_vec();
    vec scales = xyz(exp2(powers.x), exp2(powers.y), exp2(powers.z));
    if (kind <= EVEN) {
        scales = scale(xyz(1, 1, 1), kind == EVEN ? scales.x : 1);
    }
    scales.y *= kind != RIGID && random_below(2) ? -1 : 1;
    scales.z *= kind == ILL_CONDITIONED ? exp2(-random_between(4, 10)) : 1;
    return (stance){rounded(position),
                    rounded(scales),
                    {axis.x, axis.y, axis.z, to_float32(random_between(-1, 1))}};
}

pose random_pose(pose_kind kind, double spread) {
    pose made = pose_of(random_stance(kind, spread));
    if (kind >= SHEARED) {
        made = compose(made, pose_of(random_stance(RIGID, 0)));
    }
    for (int row = 0; row < 3; row++) {
        made.rows[row].axis = rounded(made.rows[row].axis);
    }
    return made;
}

bxw_poses stances_view(stance *stances, int count, bool scalar_first, format how) {
    double (*quaternions)[4] = scratch(count, sizeof *quaternions);
    for (int i = 0; i < 4 * count; i++) {
        quaternions[i / 4][(i + scalar_first) % 4] = stances[i / 4].quaternion[i % 4];
    }
    return (bxw_poses){
        .positions = FIELD_VIEW(stances, count, position, 3, how.real, how),
        .quaternions =
            input_array((table){quaternions, sizeof *quaternions, count, 4}, how.real, how).view,
        .scalar_first = scalar_first,
        .scales = FIELD_VIEW(stances, count, scales, 3, how.real, how)};
}

static vec shift_of(pose map) {
    return xyz(map.rows[0].shift, map.rows[1].shift, map.rows[2].shift);
}

vec map_direction(pose map, vec direction) {
    return xyz(dot(map.rows[0].axis, direction), dot(map.rows[1].axis, direction),
               dot(map.rows[2].axis, direction));
}

vec map_point(pose map, vec position) {
    return add(map_direction(map, position), shift_of(map));
}

vec pull_normal(pose map, vec normal) {
    return along(along(scale(map.rows[0].axis, normal.x), map.rows[1].axis, normal.y),
                 map.rows[2].axis, normal.z);
}

pose compose(pose outer, pose inner) {
    for (int row = 0; row < 3; row++) {
        outer.rows[row].shift += dot(outer.rows[row].axis, shift_of(inner));
        outer.rows[row].axis = pull_normal(inner, outer.rows[row].axis);
    }
    return outer;
}

pose invert(pose map) {
    const vec a = map.rows[0].axis, b = map.rows[1].axis, c = map.rows[2].axis;
    const double factor = 1 / dot(a, cross(b, c));
    const pose linear = from_columns(scale(cross(b, c), factor), scale(cross(c, a), factor),
                                     scale(cross(a, b), factor), xyz(0, 0, 0));
    return compose(linear, pose_at(scale(shift_of(map), -1)));
}

double pose_size(pose map) {
    return length(
               xyz(length(map.rows[0].axis), length(map.rows[1].axis), length(map.rows[2].axis))) /
           sqrt(3);
}
