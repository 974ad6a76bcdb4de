// The sweep through the upper, the middle and the lowest layer, each out to its own radius.
// A vec3 holds one number for each, in that order.

#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/plain.glsl"
#include "techniques/sweep/stretch.glsl"

uniform sampler2D lower_flood;

const float SPLITS = 2.0;       // how often the stretch between two unlike taps is halved
const float LEAST_SPLIT = 1.5;  // in texels; a shorter stretch has nothing between its ends
const float OVERLAP = 0.8;      // of a rise
const float NARROW_RADIUS = 20.0;  // in texels
const float GRAZED_RADIUS = 4.0;  // in texels; a plane that seems to throw more may hide a true edge

const int UPPER = 0, MIDDLE = 1, LOWEST = 2;

// A receiver's cone, layer by layer. Heights are rises above the receiver.
struct Layers {
    vec3 radii;
    vec2 cuts;
    vec3 centre_rise;  // of each layer's blocker on the ray to the light's centre; 0 for none
    float centre_lit;  // the hard shadow of the lowest of those, which alone may be sharp
};

float of_layer(vec3 each, int layer) {
    return layer == UPPER ? each.x : layer == MIDDLE ? each.y : each.z;
}

// One layer along one spoke.
struct Walk {
    vec2 rim_point;
    float highest;  // the rise whose penumbra is as wide as the walk is long
    vec2 cuts;      // each tap picks the one over its layer, as holding that would take a register
    bool is_upper, is_lowest;
    float overlap;  // above it, a surface counts even if it is also the top of the layer below
};

Walk walk_of(Receiver r, Layers cone, int layer, vec2 rim_point) {
    float radius = min(of_layer(cone.radii, layer), to_border(r, rim_point));
    float centre_rise = of_layer(cone.centre_rise, layer);
    // A middle layer with no edge is not walked, so the lowest follows a wall that climbs on into it.
    bool is_lowest = layer == LOWEST && cone.radii.y > 0.0;
    // The blocker on the centre ray is followed a little way past the cut, or light would get through the seam.
    float overlap = layer == LOWEST ? -1e30 : centre_rise > 0.0 ? OVERLAP * centre_rise : 1e30;
    return Walk(rim_point, radius / penumbra_scale, cone.cuts, layer == UPPER, is_lowest, overlap);
}

// In texels, the fraction `t` of the walk.
vec2 way_along(Walk walk, float t) {
    return walk.rim_point * (t * walk.highest * penumbra_scale);
}

// Whether a surface, whose rise is known within a `tolerance`, is this layer's blocker. A face that is
// turned from the light sees only what lies under its plane, and is itself in these layers.
bool is_blocker(Receiver r, Walk walk, float rise, float tolerance, float plane, float below) {
    float off_plane = r.faces_light ? rise - r.bias - tolerance : -rise - 3.0 * tolerance;
    float sure = rise - tolerance;
    return off_plane > plane && sure > r.least_rise && (sure > below || sure > walk.overlap);
}

// What the light sees is known at the map's full size. A texel of the layers has its centre aside.
Tap tap_at(Receiver r, Walk walk, float t) {
    vec2 centre = floor(r.position + way_along(walk, t)) + 0.5;
    vec4 stored = textureLod(layers, atlas_uv(centre), 0.0);
    vec3 rises = 1.0 - r.height - stored.rga;
    float seen = height_at(centre) - r.height, plane = dot(r.slope, centre - r.position);
    bool is_seen = walk.is_upper || seen < (walk.is_lowest ? walk.cuts.y : walk.cuts.x);  // it is this layer's
    float top = is_seen ? seen : walk.is_lowest ? rises.y : rises.x;
    // Beside an edge, a texel of the layers may take what the light sees for the next surface. It stays
    // one, or light would leak between the next surfaces on either side.
    float next = min(rises.z, seen), foot = seen - (stored.b < 1.0 ? stored.b : 0.0);

    float below = (1.0 + LEAST_JUMP) * (walk.is_upper ? rises.x : rises.y);
    float tolerance = 0.5 * (abs(r.slope.x) + abs(r.slope.y));
    bool blocks = is_blocker(r, walk, top, is_seen ? 0.0 : tolerance, plane, below);
    bool has_next = blocks && next <= top && is_blocker(r, walk, next, tolerance, plane, below);
    vec3 magnified = walk.highest / vec3(top, clamp(foot, 1e-12, top), next);
    return Tap(t, blocks ? magnified.x : 0.0, blocks ? magnified.y : 0.0, has_next ? magnified.z : 0.0);
}

// The radius of a lower layer, by its flood. `rise` is that of its blocker on the centre ray.
float lower_radius(Receiver r, float widest, int layer, float cut, float rise) {
#if FLOOD
    vec2 uv = atlas_cell_uv(clamp(r.position, 0.5, map_size - 0.5), LOWER_CELL);
    Seed seed = unpack_seed(textureLod(lower_flood, vec2(0.5 * (uv.x + float(layer - MIDDLE)), uv.y), 0.0));
    float radius = seed_radius(seed, LOWER_CELL, vec3(r.position, r.height), 0.0);
    // The receiver's own plane is in the lower layers too, and has an edge where a cut crosses it.
    bool has_edge = radius >= GRAZED_RADIUS || clears_own_plane(r, seed, LOWER_CELL);
    radius = rise > 0.0 ? max(max(radius, penumbra_scale * rise), MIN_SOFT_TEXELS) : has_edge ? radius : 0.0;
    // The seed is the deepest in the cone, and a higher blocker of the layer may have only just entered it.
    return min(max(radius, min(2.0 * radius, penumbra_scale * cut)), widest);
#else
    return clamp(penumbra_scale * cut, 0.0, widest);
#endif
}

Layers layers_of(Receiver r, Cone cone) {
    vec2 cuts = cut_heights(r.position) - r.height;
    vec2 corner = in_atlas(corner_of(r, LAYER_TEXEL) * map_texel, LAYER_TEXEL * map_texel);
    vec3 lit = vec3(cone.hard), rise = vec3(cone.centre_rise);
    lit.y = filtered_test(r, LAYER_TEXEL, 1.0 - textureGather(layers, corner), rise.y);
    lit.z = filtered_test(r, LAYER_TEXEL, 1.0 - textureGatherOffset(layers, corner, ivec2(0), 1), rise.z);
    for (int i = 0; i < 2; i++) {  // a blocker under a cut is the next layer's
        if (rise[i] > cuts[i]) continue;
        lit[i + 1] = lit[i];
        rise[i + 1] = rise[i];
        rise[i] = 0.0;
    }
    vec3 radii = vec3(cone.radius, lower_radius(r, cone.radius, MIDDLE, cuts.x, rise.y),
                      lower_radius(r, cone.radius, LOWEST, cuts.y, rise.z));
    // A blocker above another on the centre ray is too high to be sharp, so it is there or it is not.
    rise.xy *= vec2(lit.x < 0.5 || rise.y + rise.z == 0.0, lit.y < 0.5 || rise.z == 0.0);
    return Layers(radii, cuts, rise, rise.z > 0.0 ? lit.z : rise.y > 0.0 ? lit.y : lit.x);
}

// In a narrow cone the light's rim sees little more than its centre does, but for the lower layers.
bool needs_layers(Layers cone) {
    return cone.radii.x > NARROW_RADIUS || cone.radii.y + cone.radii.z > 0.0;
}

// The radius of the narrowest penumbra that the lower layers throw here, if it is under the cone's.
float sharpest_in_layers(Receiver r, Layers cone) {
    float radius = sharper(sharper(cone.radii.x, cone.centre_rise.y), cone.centre_rise.z);
    // A blocker beyond the probes throws only the faint outer part of its penumbra here.
    for (int i = 1; i < 3; i++) {
        if (cone.radii[i] > probe_reach(r)) radius = min(radius, 2.0 * cone.radii[i]);
    }
    return radius;
}

// Each turn of the loop takes one tap and marks one stretch. Where two taps are unlike, an edge
// lies between them: the next taps halve that stretch, mark its even half, and keep the other.
uint hidden_in_layer(Receiver r, Layers cone, int layer, Fan fan, vec2 rim_point, uint hidden) {
    // The centre ray is blocked for as many spokes as the hard test says, which smooths contacts.
    Walk walk = walk_of(r, cone, layer, rim_point);
    float highest = walk.highest;
    bool is_lowest = of_layer(vec3(cone.centre_rise.y + cone.centre_rise.z, cone.centre_rise.z, 0.0), layer) == 0.0;
    bool is_blocked = r.faces_light && (!is_lowest || fan.jitter.y >= cone.centre_lit);
    float centre = magnification(highest, is_blocked ? of_layer(cone.centre_rise, layer) : 0.0);
    Tap a = Tap(0.0, centre, centre, 0.0), b = a, farthest = a;  // the stretch from a to b is not marked yet
    // Cuts serve many receivers, and may lie too low for this one. A layer that then reaches down to it
    // also gets the taps of the layer below, and crowds them inward, where low blockers are found.
    const float USUAL = CUT_FRACTIONS.y / CUT_FRACTIONS.x;
    float low = clamp(1.0 - of_layer(vec3(cone.cuts, highest), layer) / (USUAL * highest), 0.0, 1.0);
    float stride = fan.stride / (1.0 + low);
    // A lower layer's blocker on the centre ray may be a room's wall; but not one that is as high as a window's bars.
    bool may_be_walled = layer != UPPER && centre > 0.0;
#if WIDE_CONES
    may_be_walled = may_be_walled && highest * penumbra_scale < wide_radius();
#endif
    float u = fan.jitter.x * stride, splits = 0.0, slope = 0.0;
    do {
        float last_slope = slope;
        float t = splits > 0.0 ? 0.5 * (a.t + b.t) : mix(along_spoke(u), u * u, low);
        Tap here = tap_at(r, walk, t), from = a, to = b;
        if (splits > 0.0) {
            if (dot(jumps(a, here) - jumps(here, b), vec2(1.0, 0.5)) < 0.0) a = to = here;
            else b = from = here;
            splits--;
        } else {
            a = farthest;
            b = farthest = here;
            u += stride;
            bool has_edge = are_unlike(a, b) && length(way_along(walk, b.t - a.t)) > LEAST_SPLIT;
            splits = has_edge ? SPLITS : 0.0;
            // A slope shares its jump among the halves, and an edge keeps it whole.
            slope = has_edge ? 0.5 * jumps(a, b).x : 1e30;
        }
        hidden |= hidden_between(from, to, last_slope, may_be_walled, stride, fan.jitter.y);
    } while (u < 1.0 || splits > 0.0);
    hidden |= hidden_between(a, b, slope, may_be_walled, stride, fan.jitter.y);
    bool runs_on = farthest.top > 0.0 && !is_wall(a.t, a.top, b.t, b.top);
    if (runs_on) hidden |= bits_between(farthest.t * farthest.top, 1.0, fan.jitter.y);
    return hidden;
}

// The bits of the light that are hidden along one spoke, by the layers from this one down.
uint hidden_in_layers(Receiver r, Layers cone, int layer, Fan fan, vec2 rim_point, uint hidden) {
    do {
        hidden = noted_bits(hidden_in_layer(r, cone, layer, fan, rim_point, hidden), float(layer));
        layer += layer == UPPER && cone.radii.y == 0.0 ? 2 : 1;
    } while (layer <= LOWEST && of_layer(cone.radii, layer) > 0.0 && hidden != ALL_BITS);
    return hidden;
}

// One loop for this and sweep_map would make llvmpipe start both walks on every spoke.
void sweep_layers(Receiver r, Layers cone, inout Fan fan) {
    r.least_rise = max(r.least_rise, -r.height);  // an empty texel is no blocker
    do {
        vec2 rim_point = rim_point_of(r, fan);
        count_bits(r, fan, rim_point, hidden_in_layers(r, cone, UPPER, fan, rim_point, 0u));
    } while (fan.number < fan.spokes);
}
