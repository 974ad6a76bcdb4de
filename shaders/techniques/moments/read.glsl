// PCSS's two steps, each from the moments of one box: the blockers' mean depth, then the filter.

#include "shadow/resolve.glsl"
#include "techniques/moments/table.glsl"

uniform usampler2D summed_moments;
uniform float moment_bias, leak_cut;

const float BOX_PER_RADIUS = 0.87;  // √3 / 2: a box of this half-width blurs as much as the disc
const vec4 SAFE_MOMENTS = vec4(0.0, 0.375, 0.0, 0.375);

// The mean moments in a box, whose border may cut through cells.
vec4 box_moments(vec2 centre, vec2 halves) {
    bool is_wide = 2.0 * max(halves.x, halves.y) > WIDEST_BOX * float(FINE);
    float side = is_wide ? float(COARSE) : float(FINE), cells = ceil(map_size / side);
    vec2 reach = clamp(halves / side, 0.5, 0.5 * WIDEST_BOX);
    vec2 low = clamp(centre / side - reach, 0.0, cells - 1.001);
    vec2 high = clamp(centre / side + reach, low + 1.0, vec2(cells - 0.001));
    // Each axis has three stretches: part of a cell, whole cells, and part of a cell.
    vec4 xs = floor(vec4(low.x, low.x + 1.0, high.x, high.x + 1.0)) + table_origin(side);
    vec4 ys = floor(vec4(low.y, low.y + 1.0, high.y, high.y + 1.0));
    vec3 across = vec3(1.0 - fract(low.x), 1.0, fract(high.x));
    vec3 up = vec3(1.0 - fract(low.y), 1.0, fract(high.y));
    vec2 texel = 1.0 / vec2(textureSize(summed_moments, 0));
    ys += round(atlas_row * atlas_share / texel.y);
    uvec4 sums[16];
    for (int i = 0; i < 16; i++) {
        sums[i] = textureLod(summed_moments, (vec2(xs[i & 3], ys[i >> 2]) + 0.5) * texel, 0.0);
    }
    vec4 total = vec4(0.0);
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            int i = 4 * y + x;
            total += across[x] * up[y] * vec4(sums[i + 5] - sums[i + 4] - sums[i + 1] + sums[i]);
        }
    }
    vec3 columns = xs.yzw - xs.xyz, rows = ys.yzw - ys.xyz;
    vec4 moments = total / (ONE * dot(across, columns) * dot(up, rows));
    moments.xz = 2.0 * moments.xz - 1.0;
    return mix(moments, SAFE_MOMENTS, moment_bias);
}

// Just one distribution over `depth` and two other depths has these moments. This gives how much
// of it lies nearer than `depth`, and that part's weighted sum of depths.
vec2 nearer_part(vec4 b, float depth) {
    // The other two are the roots of a quadratic, from Cholesky's factors of the moments' matrix.
    float variance = b.y - b.x * b.x, skew = (b.z - b.x * b.y) / variance;
    float rest = b.w - b.y * b.y - skew * skew * variance;
    float c2 = (depth * depth - b.y - skew * (depth - b.x)) / max(rest, 1e-9);
    float c1 = (depth - b.x) / variance - skew * c2, c0 = 1.0 - c1 * b.x - c2 * b.y;
    float middle = -0.5 * c1 / c2, apart = sqrt(max(middle * middle - c0 / c2, 1e-12));
    vec2 z = middle + vec2(-apart, apart);
    vec2 weights = (z.yx * depth - b.x * (z.yx + depth) + b.y) / ((z - depth) * (z - z.yx));
    weights = mix(vec2(0.0), clamp(weights, 0.0, 1.0), lessThan(z, vec2(depth)));
    return vec2(weights.x + weights.y, dot(weights, clamp(z, -1.0, 1.0)));
}

// The receiver's depth, lifted by as much as its own slope rises within the box.
float biased_depth(Receiver r, vec2 halves, float span) {
    vec2 slope = abs(r.slope - scene_floor.xy);
    float lift = r.bias + dot(slope, 0.5 * halves + float(FINE)) + 0.002 * span;
    return depths_of(vec4(r.height + lift), vec4(floor_at(r.position)), span).x;
}

Shadow shadow(Receiver r, ivec2 pixel) {
    float search = search_radius(r), span = depth_span(), visibility = hard_shadow(r);
    float half_width = search;
    vec2 sides = vec2(1.0);  // of the box that blurs as much along each axis as the light does
#if SHAPED
    sides = sqrt(r.outline[0] * r.outline[0] + r.outline[1] * r.outline[1]);
    sides /= outline_is_square ? BOX_PER_RADIUS : 1.0;
#endif
    float depth = depths_of(vec4(r.height), vec4(floor_at(r.position)), span).x;
    for (int stage = search > MIN_SOFT_TEXELS ? 0 : 2; stage < 2; stage++) {
        vec4 moments = box_moments(r.position, half_width * sides);
        vec2 blockers = nearer_part(moments, biased_depth(r, half_width * sides, span));
        float mean_gap = (blockers.x * depth - blockers.y) / (blockers.x + 1e-3);
        half_width = BOX_PER_RADIUS * clamp(0.5 * span * penumbra_scale * mean_gap, 0.0, search);
        visibility = clamp((1.0 - blockers.x - leak_cut) / (1.0 - 2.0 * leak_cut + 1e-6), 0.0, 1.0);
    }
    return Shadow(visibility, false);
}
