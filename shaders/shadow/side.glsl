// The side of a pixel's triangle that shadows fall on.

#include "frame/gbuffer.glsl"
#include "frame/light.glsl"

vec3 receiving_side(ivec2 pixel, vec3 offset, out bool is_leaf) {
    vec3 normal = unpack_normal(gbuffer_at(gbuffer_geometric_normal, pixel).xy);
    is_leaf = leafiness(gbuffer_at(gbuffer_albedo, pixel)) > 0.0;
    return shadowed_side(normal, offset, float(is_leaf));
}
