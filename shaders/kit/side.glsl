// Stands in for shadow/side.glsl in the porting kit, whose normals are not packed.

#include "frame/gbuffer.glsl"

// The triangle's own normal. The alpha is 1 on foliage, which takes fewer taps.
vec3 receiving_side(ivec2 pixel, vec3 offset, out bool is_leaf) {
    vec4 stored = gbuffer_at(gbuffer_normal, pixel);
    is_leaf = stored.a > 0.0;
    return stored.xyz;
}
