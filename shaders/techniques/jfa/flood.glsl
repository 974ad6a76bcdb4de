// The full-size flood of `jfa`.

#include "techniques/jump.glsl"
#include "shadow/map.glsl"

vec3 place_of(ivec2 texel) {
    vec2 centre = vec2(texel) + 0.5;
    return vec3(centre, height_at(centre));
}

float cost(Seed seed, vec3 place) {
    float away = distance(seed.position, place.xy);
#if NEAREST
    return away;
#else
    // The distance as a fraction of the seed's penumbra, on the lowest surface that it could fall on.
    float drop = seed.height - min(place.z, seed.behind);
    return (away + 0.5) / max(drop, 1e-9);
#endif
}
