// Reads a shadow view's three maps of glass: the highest pane, the next, and all the rest as one.

#include "shadow/map.glsl"

uniform sampler2D glass_0, glass_1, glass_2;

// A column for each: what it passes, and its height, which is 0 if there is none.
mat3x4 panes_at(vec2 position) {
    vec2 uv = atlas_uv(position);
    vec4 rest = textureLod(glass_2, uv, 0.0);
    return mat3x4(textureLod(glass_0, uv, 0.0), textureLod(glass_1, uv, 0.0), rest.a < 1.0 ? rest : vec4(0.0));
}

vec3 heights_of(mat3x4 panes) {
    return vec3(panes[0].a, panes[1].a, panes[2].a);
}

vec3 product_of(mat3x4 panes, bvec3 chosen) {
    vec3 tint = vec3(1.0);
    for (int i = 0; i < 3; i++) tint *= chosen[i] ? panes[i].rgb : vec3(1.0);
    return tint;
}

// Of the light's centre, under all the glass above this height.
vec3 tint_over(vec2 position, float height) {
    mat3x4 panes = panes_at(position);
    return product_of(panes, greaterThan(heights_of(panes), vec3(max(height, 0.0))));
}

vec2 pane_texel_centre(vec2 position) {
    float width = map_size / ceil(0.5 * map_size);
    return width * (floor(position / width) + 0.5);
}
