// Which of a light's views serves a point. The G-buffer, the glass and the fog all ask here.

#include "frame/light.glsl"
#include "shadow/cascades/wide_cones.glsl"
#include "techniques/gap.glsl"
#include "uniforms/regions.glsl"
#include "uniforms/view.glsl"

uniform sampler2D cascade_flood;  // a very coarse one, over cascade 0
uniform float cascade_cell;       // the side of its cells, in texels
uniform float widest_texels;      // the radius up to which the technique follows a cone
uniform float filter_texels;      // the radius that it reads whatever the cone
uniform float blend_texels;

const float BLEND_STEPS = 64.0;  // a power of two, so that the parts add up to exactly 1

// The first view on the point's face of a cube. Its margins hold all that its own points need, so nothing is blended.
int face_of(vec3 offset) {
    int face = 0;
    float deepest = -1e29;
    for (int i = 0; i < FACES; i++) {
        float along = dot(face_planes[i], vec4(offset, 1.0));
        face = along > deepest ? i : face;
        deepest = max(along, deepest);
    }
    return face;
}

#if FINER_CASCADES
float cone_radius(vec3 point) {
    float flooded = ceil((map_size - 0.5) / cascade_cell) * cascade_cell;
    Seed seed = unpack_seed(textureLod(cascade_flood, point.xy / flooded, 0.0));
    float radius = min(penumbra_scale * (seed.height - point.z), widest_penumbra(point.xy, point.z));
    return exists(seed) && gap_to(seed, cascade_cell, point.xy) < radius ? radius : 0.0;
}

// The finest cascade that holds a cone of this radius, in cascade 0's texels.
float cascade_for(vec2 position, float radius) {
    float level = 0.0, held = 1.0;
    for (int i = 0; i < FINER_CASCADES; i++) {
        vec3 window = view_regions[i].xyz;
        vec2 away = abs(position - window.xy) * window.z;
        float to_border = 0.5 * map_size - 1.0 - max(away.x, away.y);
        float own_radius = radius * window.z;
        float inside = (to_border - own_radius) / blend_texels;
        float followed = 8.0 * (1.0 - own_radius / widest_texels);  // blends over the last eighth
        held = clamp(min(inside, followed), 0.0, held);
        level += held;
    }
    return level;
}
#endif

// The finest cascade that holds the point's whole cone toward the light, where 1.25 is three parts of
// cascade 1 and one of cascade 2; or its face, if that is not a cube's first. View 0 must be in use.
// The second number is the same for the lower part of a wide cone; see wide_cones.glsl.
vec2 levels_of(vec3 offset) {
    vec2 levels = vec2(0.0);
#if FINER_CASCADES
    vec4 projected = map_from_offset * vec4(offset, 1.0);
    vec3 point = projected.xyz / projected.w;
    float radius = penumbra_scale > 0.0 ? max(cone_radius(point), filter_texels * scene_texel) : 0.0;
    levels = vec2(cascade_for(point.xy, radius));
#if WIDE_CONES
    bool is_one_atlas = atlas_share * float(FINER_CASCADES) < 1.0;
    if (is_one_atlas) levels.y = cascade_for(point.xy, min(radius, wide_radius()));
#endif
    if (projected.w <= 0.0) levels = vec2(0.0);
#endif
#if FACES
    int face = face_of(offset);
    if (face > 0) levels = vec2(face);
#endif
    return floor(levels * BLEND_STEPS) / BLEND_STEPS;
}
