// The penumbra of one seed, taken as a straight edge across the light.

#include "shadow/resolve.glsl"

// The edge lies `beyond` texels outside the seed's centre, and throws a penumbra of this `radius`.
float past_edge(Receiver r, vec2 seed, float radius, bool lit, float beyond) {
    float away = distance(seed, r.position);
    vec2 normal = away > 0.0 ? (seed - r.position) / away : vec2(1.0, 0.0);
    normal *= lit ? radius : -radius;
    float open = (lit ? away : -away) - beyond;
    take_note(NOTE_EDGE, vec3(normal, open));
    return fraction_before(r.outline, normal, open);
}
