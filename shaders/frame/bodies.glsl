// The lights themselves, where the eye's ray meets them. They are in no map, and cast no shadow.
#include "frame/fog.glsl"

const float SPHERE = 0.0, DISC = 1.0;  // or else a rectangle
const vec3 HOUSING = vec3(0.01);       // the back of a flat one

// Its radiance, and its distance; that is 0 if there is none.
vec4 nearest_body(vec3 ray, float nearest, vec3 horizon) {
    vec4 body = vec4(0.0);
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
            body = vec4(fogged(facing < 0.0 ? bodies[i + 3].rgb : HOUSING, horizon, t), t);
        }
    }
#endif
    return body;
}
