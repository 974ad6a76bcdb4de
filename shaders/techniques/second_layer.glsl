// The blockers that the first layer hides from the light's centre.

#include "shadow/receiver.glsl"
#include "techniques/seed.glsl"

uniform sampler2D second_depth, second_flood;

// As blocker_rise. This layer's texels are twice as wide, and so is its bias.
float second_rise(Receiver r, vec2 position) {
    vec2 centre = cell_centre(position, 2.0);
    float height = 1.0 - textureLod(second_depth, centre * map_texel, 0.0).r;
    return height > blocking_height(r, centre) + r.bias ? height - r.height : 0.0;
}

// The radius to sweep in this layer; 0 if none of it lies in the cone toward the light.
float second_radius(Receiver r) {
    const float SIDE = 2.0 * float(CELL);
    vec2 uv = r.position / (ceil(map_size / SIDE) * SIDE);
    Seed seed = unpack_seed(textureLod(second_flood, uv, 0.0));
    // The receiver's own plane is in this layer too, and rises within a cell.
    bool above = seed.height > blocking_height(r, seed.position) + SIDE * length(r.slope);
    float radius = penumbra_scale * (seed.height - r.height);
    return above && gap_to_cell(seed, r.position, SIDE) < radius ? radius : 0.0;
}
