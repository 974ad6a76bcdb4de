// White where errors are counted: not on the background, on outlines, outside the light's cone or
// where the light grazes the surface. There, no two renderers agree on what the pixel shows.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"

const float LEAST_COSINE = 0.2;   // between the surface's normal and the light
const float MOST_CREASE = 0.9;    // the least cosine between neighbouring normals
const float MOST_OFF_PLANE = 2.0; // pixel widths

vec3 normal_at(ivec2 pixel) {
    vec3 normal = unpack_normal(fetch(gbuffer_geometric_normal, pixel).xy);
    vec3 offset = pixel_ray(pixel) * fetch(gbuffer_depth, pixel).r;
    return shadowed_side(normal, offset, leafiness(fetch(gbuffer_albedo, pixel)));
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec3 normal = normal_at(pixel), offset = pixel_ray(pixel) * depth;
    vec3 to_light = toward_light(offset);
    bool scored = depth > 0.0 && reaches(to_light) && dot(normal, offset) < 0.0;
    scored = scored && dot(normal, normalize(to_light)) > LEAST_COSINE;
    for (int i = 0; i < 4; i++) {
        ivec2 beside = pixel + ivec2(i == 0, i == 1) - ivec2(i == 2, i == 3);
        vec3 there = pixel_ray(beside) * fetch(gbuffer_depth, beside).r;
        scored = scored && abs(dot(normal, there - offset)) < MOST_OFF_PLANE * pixel_width * depth;
        scored = scored && dot(normal, normal_at(beside)) > MOST_CREASE;
    }
    return vec4(vec3(scored), 1.0);
}
