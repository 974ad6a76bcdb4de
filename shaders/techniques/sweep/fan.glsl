// The fan of spokes that one pixel walks, and the count of their open bits.

#include "shadow/resolve.glsl"
#include "techniques/sweep/bits.glsl"
#if EDGE_ON
#include "techniques/sweep/edge_on.glsl"
#endif

uniform int spokes, taps;
uniform float density;

const vec2 JITTER_STEPS = vec2(0.618034, 0.754878);  // irrational, so they spread evenly
const float LEAST_OWN = 0.07, MOST_SHARED = 6.0;  // times `spokes`: of one pixel, and of all that share
const float LEAF_RADIUS = 4.0;  // in texels. Foliage is grain already, so more would not show on it

struct Fan {
    float number, spokes;  // of the spoke that is being walked, whose fraction turns the fan; and of all
    vec2 jitter;           // shifts that spoke's taps and its bits
    float stride;          // from one tap to the next
    uint counts;           // of the bits so far: those that are open, and 16 bits up, all above the horizon
    uint triangles;        // see edge_on.glsl
};

// A strip's spokes lie almost on one line, so about half will do. Each of its four sides gets as many.
float most_on_rectangle(float most) {
    vec2 aspects = outline_axes.xw / max(outline_axes.wx, 1e-20);
    return 4.0 * ceil(0.25 * most * max(sqrt(min(aspects.x, aspects.y)), 0.5));
}

// A penumbra is no truer than the texels that it spans, so a narrow one gets fewer spokes and taps.
Fan fan_of(Receiver r, ivec2 pixel, float radius, float sharpest, uint triangles) {
    float sharers = share_samples(r, sharpest), most = float(spokes), widest = r.is_leaf ? LEAF_RADIUS : map_size;
    float wanted = density * (1.5 + (triangles == 0u ? min(sharpest, widest) : widest));
    float own = clamp(min(wanted, MOST_SHARED * most) / sharers, LEAST_OWN * most, most);
    float own_taps = clamp(round(sqrt(density) * pow(min(radius, widest), 0.3)), 1.0, float(taps));
    vec3 noise = pixel_noise(pixel);
#if SHAPED
    if (outline_is_square) {
        own = min(own, most_on_rectangle(most));
        noise.x = fract(noise.x + 0.25);  // so that no spoke is another's mirror image
    }
#endif
    return Fan(noise.x, max(round(own), 1.0), noise.yz, 1.0 / own_taps, 0u, triangles);
}

// Where the spoke ends on the light's rim.
vec2 rim_point_of(Receiver r, Fan fan) {
    vec2 rim_point = rim_of(r, direction(2.0 * PI * fan.number / fan.spokes));
    take_note(NOTE_SPOKE, vec3(rim_point, fan.spokes));
    return rim_point;
}

// Counts the spoke's bits, and turns to the next spoke.
void count_bits(Receiver r, inout Fan fan, vec2 rim_point, uint hidden) {
#if EDGE_ON
    if (fan.triangles != 0u) hidden |= noted_bits(hidden_by_triangles(r, fan.triangles, rim_point, fan.jitter.y), 0.0);
#endif
    uint above = ALL_BITS & ~noted_bits(below_horizon(r, rim_point, fan.jitter.y), HORIZON);
    fan.counts += uint(bitCount(above & ~hidden) + (bitCount(above) << 16));
    fan.number++;
    fan.jitter = fract(fan.jitter + JITTER_STEPS);
}

// The part of the light above the horizon is known exactly, so the bits only say how much of it is open.
float visibility_of(Receiver r, Fan fan) {
    return r.above_horizon * float(fan.counts & 0xffffu) / max(float(fan.counts >> 16), 1.0);
}
