// A seed is a point on the near side of a silhouette. A texel whose height is 0 holds none.

#include "shadow/encoding.glsl"

struct Seed {
    vec2 position;  // in texels
    float behind;   // the height of what lies beyond the edge
    float height;
};

vec4 pack_seed(Seed seed) {
    return vec4(encode_position(seed.position), seed.behind, seed.height);
}

Seed unpack_seed(vec4 stored) {
    return Seed(decode_position(stored.xy), stored.z, stored.w);
}

bool exists(Seed seed) {
    return seed.height > 0.0;
}

// The centre of the cell of `side`^2 texels that holds `position`.
vec2 cell_centre(vec2 position, float side) {
    return (floor(position / side) + 0.5) * side;
}

// From the cell of `position` to a coarse seed's cell, in texels. Gaps are between whole cells, since
// all the points of a cell share one seed. A cell also answers for one texel round it.
float gap_to_cell(Seed seed, vec2 position, float side) {
    return length(max(abs(seed.position - cell_centre(position, side)) - side - 1.0, 0.0));
}
