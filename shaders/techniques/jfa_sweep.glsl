// Walks diameters of the light through the map, and marks in a bit mask what each blocker hides.

#include "techniques/resolve.glsl"
#include "techniques/seed.glsl"

uniform sampler2D flood;
uniform int diameters, taps;

// The radius to sweep, in texels; 0 if no edge lies in the cone toward the light.
float penumbra_radius(Receiver r) {
#if FLOOD
    Seed seed = unpack_seed(textureLod(flood, r.position / (vec2(textureSize(flood, 0)) * float(CELL)), 0.0));
    float radius = min(penumbra_scale * (seed.height - r.height), MAX_RADIUS_SHARE * map_size);
    float gap = length(max(abs(seed.position - r.position) - 0.5 * float(CELL) - 1.0, 0.0));
    return exists(seed) && gap < radius ? radius : 0.0;
#else
    return widest_penumbra(r);
#endif
}

uint bits_below(float area, float jitter) {
    int bit = int(clamp(16.0 * area + 16.0 + jitter, 0.0, 32.0));
    return bit > 31 ? ~0u : (1u << bit) - 1u;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float radius = r.in_map ? penumbra_radius(r) : 0.0;
    bool soft = radius > 0.75;
    bool dealt = soft && can_deal(r, radius);
    float n = float(taps), stride = dealt ? float(TEAM) : 1.0;
    float k = dealt ? seat(pixel) : 0.0, last = soft ? float(diameters) : 0.0;
    float full_rise = radius / penumbra_scale;

    float hidden = 0.0, walked = 0.0;
    for (; k < last; k += stride) {
        vec2 arm = radius * direction(PI * (k + 0.5) / float(diameters));
        float jitter = fract(0.5 + k * 0.618034);
        uint mask = 0u;
        float previous = 0.0; bool was = false;
        float count = k < last ? n : 0.0;
        for (float i = 0.0; i < count; i++) {
            float t = 2.0 * (i + jitter) / n - 1.0;
            float rise = blocker_rise(r, r.position + arm * (t * inversesqrt(max(abs(t), 1e-6))));
            float q = full_rise / rise; q *= q;
            float lo = (2.0 * i / n - 1.0) * q, hi = (2.0 * (i + 1.0) / n - 1.0) * q;
            float lo2 = was ? min(lo, previous) : lo;
            float hi2 = was ? max(hi, previous) : hi;
            if (i == 0.0) lo2 = min(lo2, -1.0);
            if (i == n - 1.0) hi2 = max(hi2, 1.0);
            was = rise > 0.0;
            if (was) mask |= bits_below(hi2, jitter) & ~bits_below(lo2, jitter);
            previous = hi;
        }
        hidden += float(bitCount(mask));
        walked += 32.0;
    }
    return soft ? Shadow(1.0 - hidden / walked, dealt) : Shadow(hard_shadow(r), false);
}
