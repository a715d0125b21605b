#include "picture/camera.h"

// Angles are in turns. From a corner, a flat mesh shows in any of the axis planes.
static const float AZIMUTH = 0.085F;
static const float ELEVATION = 0.06F;
static const float HALF_VIEW = 0.27F; // the tangent of half the angle that the longer side spans
static const float FILL = 0.84F;      // the share of the picture that the mesh may span
static const float CLEARANCE = 0.25F; // between the eye and the nearest vertex, at least

// How far the vertices reach along a direction. An empty mesh is a point at the origin.
static float reach(const vector *vertices, int64_t count, vector direction) {
    float most = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        float distance = dot(vertices[i], direction);
        most = distance > most ? distance : most;
    }
    return isinf(most) ? 0 : most;
}

// Pushes two opposite sides of the view against the mesh. Centres the eye between them, and returns
// how far back they meet.
static float fit(pinhole_camera *camera, const vector *vertices, int64_t count, vector side,
                 int pixels) {
    float slope = FILL * camera->pixel * (float)pixels / 2;
    vector back = scale(camera->back, slope);
    float ahead = reach(vertices, count, add_scaled(back, 1, side));
    float behind = reach(vertices, count, add_scaled(back, -1, side));
    camera->eye = add_scaled(camera->eye, (ahead - behind) / 2, side);
    return (ahead + behind) / (2 * slope);
}

pinhole_camera camera_frame(const vector *vertices, int64_t vertex_count, up_axis up, int width,
                            int height) {
    static const vector skies[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static const vector fronts[] = {{0, 0, 1}, {0, 0, 1}, {0, -1, 0}};
    pinhole_camera camera = {
        .sky = scale(skies[up % 3], up < UP_MINUS_X ? 1 : -1),
        .pixel = 2 * HALF_VIEW / (float)(width > height ? width : height),
    };
    vector level = circle_point(fronts[up % 3], cross(camera.sky, fronts[up % 3]), AZIMUTH);
    camera.back = circle_point(level, camera.sky, ELEVATION);
    camera.right = cross(camera.sky, level);
    camera.up = cross(camera.back, camera.right);

    float front = reach(vertices, vertex_count, camera.back);
    float distance = front + CLEARANCE;
    distance = fmaxf(distance, fit(&camera, vertices, vertex_count, camera.right, width));
    distance = fmaxf(distance, fit(&camera, vertices, vertex_count, camera.up, height));
    camera.eye = add_scaled(camera.eye, distance, camera.back);
    camera.near = distance - front;
    camera.far = distance + reach(vertices, vertex_count, scale(camera.back, -1));
    camera.floor = -reach(vertices, vertex_count, scale(camera.sky, -1));
    return camera;
}
