// How much a pixel's error counts. It is 0 on the background, outside the light's cone, on faces
// that are turned away, and on outlines, where no two renderers agree on what the pixel shows.
// Where the light grazes a surface, little of an error is seen, so it counts less.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"

const float WHOLE_COSINE = 0.2;   // between the surface's normal and the light
const float LEAST_WEIGHT = 0.1;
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
    float cosine = dot(normal, normalize(to_light));
    scored = scored && cosine > -1e-4;
    // Nor in a flat lamp's own plane, where rounding alone says whether it is in front.
    scored = scored && abs(dot(light_forward, normalize(to_light))) > 1e-4;
    for (int i = 0; i < 4; i++) {
        ivec2 beside = pixel + ivec2(i == 0, i == 1) - ivec2(i == 2, i == 3);
        vec3 there = pixel_ray(beside) * fetch(gbuffer_depth, beside).r;
        scored = scored && abs(dot(normal, there - offset)) < MOST_OFF_PLANE * pixel_width * depth;
        scored = scored && dot(normal, normal_at(beside)) > MOST_CREASE;
    }
    return vec4(vec3(scored) * clamp(cosine / WHOLE_COSINE, LEAST_WEIGHT, 1.0), 1.0);
}
