// The lights themselves, where the eye's ray meets them. They are in no map, and cast no shadow.
#include "frame/fog.glsl"
#include "uniforms/history.glsl"

const float SPHERE = 0.0, DISC = 1.0;  // or else a rectangle
const vec3 HOUSING = vec3(0.01);       // the back of a flat one

struct Body {
    vec3 radiance;
    float distance;  // 0 if there is none
    bool has_moved;  // since the last frame
};

Body nearest_body(vec3 ray, float nearest, vec3 horizon) {
    Body body = Body(vec3(0.0), 0.0, false);
#if BODIES
    for (int i = 0; i < 4 * BODIES; i += 4) {
        vec3 centre = bodies[i].xyz, across = bodies[i + 1].xyz, up = bodies[i + 2].xyz;
        float shape = bodies[i].w;
        vec3 front = shape == SPHERE ? -ray : cross(up, across);
        float facing = dot(ray, front), t = dot(centre, front) / facing;
        vec3 away = t * ray - centre;
        vec2 uv = vec2(dot(away, across) / dot(across, across), dot(away, up) / dot(up, up));
        float squared = shape == SPHERE ? dot(away, away) / dot(up, up)
                      : shape == DISC ? dot(uv, uv) : max(uv.x * uv.x, uv.y * uv.y);
        if (shape == SPHERE) t -= length(up) * sqrt(max(1.0 - squared, 0.0));
        // One that lies flush with a wall is in front of it.
        if (dot(front, front) * dot(up, up) > 0.0 && squared < 1.0 && t > 0.0 && t < 1.001 * nearest) {
            nearest = t;
            body = Body(fogged(facing < 0.0 ? bodies[i + 3].rgb : HOUSING, horizon, t), t, bodies[i + 3].w > 0.0);
        }
    }
#endif
    return body;
}

// A body has no motion vector. This is whether that of the surface behind it would mislead.
bool slides(Body body, vec3 ray, float behind_metres) {
    vec4 own = last_pixel_from_offset * vec4(ray * body.distance, 1.0);
    vec4 behind = last_pixel_from_offset * vec4(ray, 1.0 / behind_metres);
    return has_past && (body.has_moved || distance(own.xy / own.w, behind.xy / behind.w) > 0.25);
}
