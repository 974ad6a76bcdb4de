// Reads a shadow view's four maps of glass, which pane.frag draws.

#include "glass/optical_depth.glsl"
#include "shadow/map.glsl"

uniform sampler2D glass_0, glass_1, glass_2, glass_3;

// Many panes as one, at their mean height.
vec4 as_one(vec4 sums) {
    return vec4(passed_by(sums.rgb), sums.a / max(sums.r + sums.g + sums.b, 1e-20));
}

// A column for each: what it passes, and its height, which is 0 if there is none.
mat4 panes_at(vec2 position) {
    vec2 uv = atlas_uv(position);
    return mat4(textureLod(glass_0, uv, 0.0), textureLod(glass_1, uv, 0.0),
                as_one(textureLod(glass_2, uv, 0.0)), as_one(textureLod(glass_3, uv, 0.0)));
}

vec4 heights_of(mat4 panes) {
    return transpose(panes)[3];
}

vec3 product_of(mat4 panes, bvec4 chosen) {
    vec3 tint = vec3(1.0);
    for (int i = 0; i < 4; i++) tint *= chosen[i] ? panes[i].rgb : vec3(1.0);
    return tint;
}

// Of the light's centre, under all the glass above this height.
vec3 tint_over(vec2 position, float height) {
    mat4 panes = panes_at(position);
    return product_of(panes, greaterThan(heights_of(panes), vec4(max(height, 0.0))));
}

vec2 pane_texel_centre(vec2 position) {
    float width = map_size / ceil(0.5 * map_size);
    return width * (floor(position / width) + 0.5);
}
