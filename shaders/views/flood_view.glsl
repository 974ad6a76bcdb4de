// Reads a flood over the map, whatever its size.

#include "techniques/seed.glsl"
#include "views/flood_colors.glsl"
#include "views/map_view.glsl"

uniform sampler2D flood;

// How many texels of the map one texel of the flood spans.
float flood_unit() {
    return round(map_size / float(textureSize(flood, 0).x));
}

Seed seed_at(vec2 position) {
    ivec2 texel = clamp(ivec2(position / flood_unit()), ivec2(0), textureSize(flood, 0) - 1);
    return unpack_seed(texelFetch(flood, texel, 0));
}

// The seed of any texel under the pixel, so that lines one texel wide survive shrinking.
Seed any_seed(vec2 position, float span) {
    int side = clamp(int(ceil(span / flood_unit())), 1, 8);
    Seed seed = seed_at(position);
    for (int i = 1; i < side * side && !exists(seed); i++) {
        seed = seed_at(position + vec2(i % side, i / side) * flood_unit());
    }
    return seed;
}
