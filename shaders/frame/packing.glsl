// How the G-buffer stores directions and light.

// A direction is two numbers from 0 to 1: its point on an octahedron, unfolded about +y.
vec2 fold(vec2 p) {
    return (1.0 - abs(p.yx)) * (2.0 * step(0.0, p) - 1.0);
}

// 32767 / 65535 stands for 0, so that the axes survive 16 bits exactly.
const float PACKED_ZERO = 32767.0 / 65535.0;

vec2 pack_normal(vec3 n) {
    n /= abs(n.x) + abs(n.y) + abs(n.z);
    return ((n.y >= 0.0 ? n.xz : fold(n.xz)) + 1.0) * PACKED_ZERO;
}

vec3 unpack_normal(vec2 stored) {
    vec2 p = stored / PACKED_ZERO - 1.0;
    float y = 1.0 - abs(p.x) - abs(p.y);
    p = y >= 0.0 ? p : fold(p);
    return normalize(vec3(p.x, y, p.y));
}

// Light of any brightness in 8 bits, finely where it is dim.
vec3 pack_emission(vec3 light) {
    return sqrt(light / (1.0 + light));
}

vec3 unpack_emission(vec3 stored) {
    return stored * stored / max(1.0 - stored * stored, 1e-3);
}

// The albedo's alpha is the sine of facets.py, which is less than any of these kinds.
const float UNLIT_ALPHA = 0.45, CARD_ALPHA = 0.75, LEAF_ALPHA = 1.0;
