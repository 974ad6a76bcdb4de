// Reads a shadow view's map, in map space: texels across, and height toward the light.

#include "gpu/atlas.glsl"
#include "gpu/quad.glsl"
#include "shadow/encoding.glsl"

uniform sampler2D occluders, light_depth;
#if HALVES
uniform float half_bias;  // the setting
#endif

// Where a position lies in any per-view target that spans the map. Its clamp is written so that neither
// bound must be worked out and then held in a register.
vec2 atlas_uv(vec2 position) {
    return in_atlas(vec2(position.x, min(max(position.y + 0.5, 1.0), map_size) - 0.5) * map_texel, 0.0);
}

// Where `position` lies in an atlas of cells of `side`^2 texels.
vec2 atlas_cell_uv(vec2 position, float side) {
    float cells = ceil(map_size / side);
    return in_atlas(position / (cells * side), 0.5 / cells);
}

// 0 where the light meets nothing.
float height_at(vec2 position) {
#if HALVES  // as on the console, which cannot sample its depth buffer
    return height_of(textureLod(occluders, atlas_uv(position), 0.0).a);
#else
    return height_of_depth(textureLod(light_depth, atlas_uv(position), 0.0).r);
#endif
}

// What scene/occluder.frag writes. Where the depth buffer can be sampled, all of it follows from that.
vec4 occluder_at(vec2 position) {
#if HALVES
    return textureLod(occluders, atlas_uv(position), 0.0);
#else
    float height = height_at(position);
    return vec4(encode_position(position), height > 0.0, linear_depth(height));
#endif
}

vec4 heights_round(vec2 corner) {
#if HALVES  // the console has no gather
    vec4 heights;
    for (int i = 0; i < 4; i++) heights[i] = height_at(corner + vec2(QUAD_X[i], QUAD_Y[i]));
    return heights;
#else
    return height_of_depth(textureGather(light_depth, in_atlas(corner * map_texel, map_texel)));
#endif
}

// The height that spans as many metres as one texel is wide.
float texel_height(float height) {
    return mix(texel_heights.x, texel_heights.y, height);
}

// How far a stored height may be from the true one.
float height_error(float height) {
#if HALVES
    // One whole step of the half, since drivers may round or truncate. The step doubles at each
    // power of two, so look a little deeper, where the neighbouring taps may lie.
    float depth = linear_depth(height);
    float half_step = exp2(floor(log2(max(1.05 * depth, exp2(-14.0)))) - 10.0);
    return height_of(depth) - height_of(depth + half_step);
#else
    return exp2(-21.0);  // a few steps of the 24-bit depth buffer and of float arithmetic
#endif
}

// What a blocker must clear for that reason alone.
float precision_bias(float height) {
#if HALVES
    return half_bias * height_error(height);
#else
    return height_error(height);
#endif
}

// The least step in height that is a silhouette.
float edge_height(float height) {
    return edge_texels * texel_height(height) + 2.0 * height_error(height);
}

// Nothing within `extent` texels is truly higher. A triangle that is exactly edge-on to the light
// may still cover a texel, and the rasteriser then gives that one any depth at all.
float highest_possible(vec2 position, float extent) {
    float ceiling = dot(scene_ceiling, vec3(position, 1.0)) + extent * length(scene_ceiling.xy);
    return ceiling + edge_height(ceiling);
}

// The widest penumbra that anything in the scene could throw here, in texels: where the cone
// toward the light leaves the near plane or the scene's ceiling.
float widest_penumbra(vec2 position, float height) {
    float headroom = dot(scene_ceiling, vec3(position, 1.0)) - height;
    float closing = 1.0 - penumbra_scale * length(scene_ceiling.xy);
    float rise = min(1.0 - height, max(headroom, 0.0) / max(closing, 1e-6));
    return max(penumbra_scale * rise, 0.0);
}
