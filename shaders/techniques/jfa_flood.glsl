// The full-size flood of `jfa`.

#include "techniques/jump.glsl"
#include "shadow/map.glsl"

float cost(Seed seed, ivec2 texel) {
    vec2 centre = vec2(texel) + 0.5;
    float away = distance(seed.position, centre);
#if NEAREST
    return away;
#else
    // The distance as a fraction of the seed's penumbra, on the lowest surface that it could fall on.
    float drop = seed.height - min(height_at(centre), seed.behind);
    return (away + 0.5) / max(drop, 1e-9);
#endif
}
