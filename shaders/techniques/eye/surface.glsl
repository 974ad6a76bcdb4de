// The surfaces between which the seeds of `jfa-eye` travel. Such a seed has a position in pixels,
// its depth from the camera as `behind`, and its penumbra's radius in metres as `height`.

#include "shadow/side.glsl"
#include "techniques/seed.glsl"
#include "uniforms/view.glsl"

const float MOST_BEND = 0.25;  // the sine of the angle by which one surface may leave its own plane

struct Surface {
    vec3 offset, normal;
    float pixel;  // its width there, in metres
};

vec3 offset_of(vec2 position, float depth) {
    return ray_from_pixel * vec3(position, 1.0) * depth;
}

float texel_metres(vec3 offset) {
    return texel_width * (map_from_offset * vec4(offset, 1.0)).w;
}

Surface surface_at(ivec2 pixel) {
    bool is_leaf;
    float depth = gbuffer_at(gbuffer_depth, pixel).r;
    vec3 offset = pixel_ray(pixel) * depth;
    return Surface(offset, receiving_side(pixel, offset, is_leaf), pixel_width * depth);
}

bool lies_on(Surface surface, vec3 offset) {
    vec3 away = offset - surface.offset;
    return abs(dot(surface.normal, away)) < MOST_BEND * length(away) + surface.pixel;
}

// In metres, across the rays of the light.
float distance_to(Surface surface, Seed seed) {
    vec3 away = offset_of(seed.position, seed.behind) - surface.offset;
    return length(cross(away, normalize(toward_light(surface.offset))));
}
