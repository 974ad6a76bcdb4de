// What the coarse flood says of the cone from a point toward the light.

#include "techniques/gap.glsl"

uniform sampler2D flood;

// The first seed to enter the cone of any point at `position`.
Seed cone_seed(vec2 position) {
    return unpack_seed(textureLod(flood, atlas_cell_uv(position, float(CELL)), 0.0));
}

// The radius of the seed's penumbra at a point, or 0 if it falls short by more than `slack` texels.
float seed_radius(Seed seed, float side, vec3 point, float slack) {
    float radius = penumbra_scale * (seed.height - point.z);
    return exists(seed) && gap_to(seed, side, point.xy) < radius + slack ? max(radius, 0.0) : 0.0;
}
