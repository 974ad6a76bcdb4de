// Gives each pixel the finest cascade that holds its whole cone toward the light. A level of 1.25
// is three parts of cascade 1 and one of cascade 2; −1 is none. It runs in cascade 0's map space.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"
#include "techniques/cone.glsl"
#include "uniforms/regions.glsl"
#include "uniforms/view.glsl"

uniform float widest_texels;  // the radius up to which the technique follows a cone
uniform float filter_texels;  // the radius that it reads whatever the cone
uniform float blend_texels;

const float BLEND_STEPS = 64.0;  // a power of two, so that the parts add up to exactly 1

float cone_radius(vec3 point) {
    Seed seed = cone_seed(flood, float(CELL), point.xy);
    float radius = penumbra_scale * (seed.height - point.z);
    radius = min(radius, widest_penumbra(point.xy, point.z));
    return exists(seed) && gap_to(seed, float(CELL), point.xy) < radius ? radius : 0.0;
}

vec4 kernel(ivec2 pixel) {
    float depth = fetch(gbuffer_depth, pixel).r;
    vec4 projected = map_from_offset * vec4(pixel_ray(pixel) * depth, 1.0);
    vec3 point = projected.xyz / projected.w;
    float radius = max(cone_radius(point), filter_texels * scene_texel);
    if (penumbra_scale == 0.0) radius = 0.0;  // and the survey has not been run
    float level = 0.0, held = 1.0;
    for (int i = 0; i < FINER_CASCADES; i++) {
        vec3 window = view_regions[i].xyz;
        vec2 away = abs(point.xy - window.xy) * window.z;
        float to_border = 0.5 * map_size - 1.0 - max(away.x, away.y);
        float own_radius = radius * window.z;
        float inside = (to_border - own_radius) / blend_texels;
        float followed = 8.0 * (1.0 - own_radius / widest_texels);  // blends over the last eighth
        held = clamp(min(inside, followed), 0.0, held);
        level += held;
    }
    level = projected.w > 0.0 ? floor(level * BLEND_STEPS) / BLEND_STEPS : 0.0;
    return vec4(depth > 0.0 && needs_shadow(pixel_ray(pixel) * depth) ? level : -1.0);
}
