// One pass of the jump flood: a texel keeps the best of the nine seeds that lie `jump` apart.
// The including file defines `place_of` and `cost`.

#include "techniques/seed.glsl"

uniform sampler2D flood;
uniform int jump;

const float NEVER = 1e30;

// What `cost` needs to know of a texel: its centre in the map, and any third number.
vec3 place_of(ivec2 texel);
float cost(Seed seed, vec3 place);

vec4 kernel(ivec2 texel) {
    vec4 best = vec4(0.0);
    vec3 place = place_of(texel);
    float least = NEVER;
    vec2 uv[3] = vec2[](clamped_uv(texel - jump), clamped_uv(texel), clamped_uv(texel + jump));
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            vec4 candidate = textureLod(flood, vec2(uv[x].x, uv[y].y), 0.0);
            Seed seed = unpack_seed(candidate);
            float price = exists(seed) ? cost(seed, place) : NEVER;
            if (price < least) {
                least = price;
                best = candidate;
            }
        }
    }
    return best;
}
