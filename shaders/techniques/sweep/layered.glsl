// The sweep through the upper, the middle and the lowest layer, each out to its own radius.
// A vec3 holds one number for each, in that order, and a `layer` picks one by a dot product.

#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/plain.glsl"
#include "techniques/sweep/stretch.glsl"

uniform sampler2D lower_flood;

const float SPLITS = 2.0;       // how often the stretch between two unlike taps is halved
const float LEAST_SPLIT = 1.5;  // in texels; a shorter stretch has nothing between its ends
const float NARROW_RADIUS = 16.0;  // in texels
const float GRAZED_RADIUS = 4.0;  // in texels; a plane that seems to throw more may hide a true edge

// A receiver's cone, layer by layer.
struct Layers {
    vec3 radii;
    vec3 ceilings;  // how far above the receiver each layer ends
    vec3 centre_lit, centre_rise;  // each layer's hard shadow, and the rise of its blocker
};

// What the taps of one spoke through one layer have in common. Heights are rises above the receiver.
struct Walk {
    vec2 spoke;
    float highest, ceiling;  // the rise that its length stands for, and that of the cut above it
    bool is_upper, is_lowest;
    float far;    // the rise of depth 0
    float least;  // of any blocker
    float tolerance;  // see tolerance_of
    vec2 slope;   // of the receiver's plane
    float bias;   // how far above that plane a surface that the light sees must be
    vec2 own;     // a hidden surface between these heights above the plane is no blocker
    float sunk;   // up to this fraction of the spoke, the light is below the horizon
};

// How far a lower layer's height may be off, as the centre of its texel lies aside.
float tolerance_of(Receiver r) {
    return 0.5 * (abs(r.slope.x) + abs(r.slope.y));
}

Walk walk_of(Receiver r, Layers cone, vec3 layer, vec2 rim_point) {
    Walk walk;
    float radius = dot(layer, cone.radii);
    walk.spoke = rim_point * radius;
    walk.highest = radius / penumbra_scale;
    walk.ceiling = dot(layer, cone.ceilings);
    walk.is_upper = layer.x > 0.0;
    walk.is_lowest = layer.z > 0.0;
    walk.far = 1.0 - r.height;
    walk.least = max(r.least_rise, -r.height);
    walk.tolerance = tolerance_of(r);
    // A face that is turned from the light is itself in these layers. Its slope points the other way.
    walk.slope = r.faces_light ? r.slope : -r.slope;
    walk.bias = r.faces_light ? r.bias : -1e9;
    walk.own = r.faces_light ? vec2(-1e9, r.bias + walk.tolerance) : vec2(-3.0, 3.0) * walk.tolerance;
    walk.sunk = r.faces_light ? 0.0 : horizon_along(r, rim_point);
    return walk;
}

bool is_hidden_blocker(Walk walk, float rise, float least, float plane) {
    return rise > least + walk.tolerance && (rise - plane < walk.own.x || rise - plane > walk.own.y);
}

// What the light sees under the layer's ceiling is known at the map's full size.
Tap tap_at(Receiver r, Walk walk, float t) {
    vec2 centre = floor(r.position + walk.spoke * t) + 0.5;
    vec4 stored = textureLod(layers, atlas_uv(centre), 0.0);
    float seen = height_at(centre) - r.height, plane = dot(walk.slope, centre - r.position);
    float top = seen < walk.ceiling ? seen : walk.far - (walk.is_lowest ? stored.g : stored.r);
    // Beside an edge, a texel of the layers may take what the light sees for the next surface. It stays
    // one, or light would leak between the next surfaces on either side.
    float next = min(walk.far - stored.a, seen), foot = seen - (stored.b < 1.0 ? stored.b : 0.0);

    // What is also the top of the layer below is left to that one.
    float below = (1.0 + LEAST_JUMP) * (walk.far - (walk.is_upper ? stored.r : stored.g));
    float least = !walk.is_lowest && below > walk.least ? below : walk.least;
    bool blocks = seen < walk.ceiling ? top > least && top - plane > walk.bias
                                      : is_hidden_blocker(walk, top, least, plane);
    if (!blocks || t * walk.highest < walk.sunk * top) return Tap(t, 0.0, 0.0, 0.0);
    bool has_next = next <= top && is_hidden_blocker(walk, next, least, plane);
    vec3 magnified = walk.highest / vec3(top, clamp(foot, 1e-12, top), next);
    return Tap(t, magnified.x, magnified.y, has_next ? magnified.z : 0.0);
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

    vec2 bounds = min(1.2 * penumbra_scale * cuts, cone.radius);
    vec2 lower = min(vec2(widest_radius(lower_flood, MIDDLE, r, bounds.x, 0.0),
                          widest_radius(lower_flood, LOWEST, r, bounds.y, 0.0)), cone.radius);
    // The receiver's own plane is in the lower layers too, and has an edge where a cut crosses it.
    bool has_middle = clears_own_plane(r, layer_seed(lower_flood, MIDDLE, r.position), LOWER_CELL);
    bool has_lowest = clears_own_plane(r, layer_seed(lower_flood, LOWEST, r.position), LOWER_CELL);
    vec2 edges = lower * max(vec2(has_middle, has_lowest), step(GRAZED_RADIUS, lower));
    vec3 radii = vec3(cone.radius, mix(edges, max(lower, MIN_SOFT_TEXELS), greaterThan(rise.yz, vec2(0.0))));
    return Layers(radii, vec3(2.0, cuts), lit, rise);
}

// Whether a blocker too low for a penumbra hides all of the light, whatever lies above it.
bool in_hard_umbra(Layers cone) {
    return cone.centre_lit.z == 0.0 && penumbra_scale * cone.centre_rise.z <= MIN_SOFT_TEXELS;
}

// In a narrow cone the light's rim sees little more than its centre does, but for the lower layers.
bool needs_layers(Layers cone) {
    return cone.radii.x > NARROW_RADIUS || cone.radii.y + cone.radii.z > 0.0;
}

// The radius of the narrowest penumbra that the lower layers throw here, if it is under the cone's.
float sharpest_in_layers(Receiver r, Layers cone) {
    float radius = sharper(sharper(cone.radii.x, cone.centre_rise.y), cone.centre_rise.z);
    for (int i = 0; i < 4; i++) {
        vec2 centre = floor(probe_position(r, i)) + 0.5;
        vec2 tops = lower_tops(centre);
        vec2 rises = (tops - r.height) * step(blocking_height(r, centre) + tolerance_of(r), tops);
        radius = sharper(sharper(radius, rises.x), rises.y);
    }
    // A blocker beyond the probes throws only the faint outer part of its penumbra here.
    for (int i = 1; i < 3; i++) {
        if (cone.radii[i] > probe_reach(r)) radius = min(radius, 2.0 * cone.radii[i]);
    }
    return radius;
}

// Each turn of the loop takes one tap and marks one stretch. Where two taps are unlike, an edge
// lies between them: the next taps halve that stretch, mark its even half, and keep the other.
uint hidden_in_layer(Receiver r, Layers cone, vec3 layer, vec2 rim_point, float stride, vec2 jitter) {
    Walk walk = walk_of(r, cone, layer, rim_point);
    // The centre ray is blocked for as many spokes as the hard test says, which smooths contacts.
    bool is_blocked = r.faces_light && jitter.y >= dot(layer, cone.centre_lit);
    float centre = magnification(walk.highest, is_blocked ? dot(layer, cone.centre_rise) : 0.0);
    Tap a = Tap(0.0, centre, centre, 0.0), b = a, farthest = a;  // the stretch from a to b is not marked yet
    // Cuts serve many receivers, and may lie too low for this one. A layer that then reaches down to it
    // also gets the taps of the layer below, and crowds them inward, where low blockers are found.
    float bottom = dot(layer.xy, cone.ceilings.yz) / walk.highest, usual = CUT_FRACTIONS.y / CUT_FRACTIONS.x;
    float low = walk.is_lowest ? 0.0 : clamp(1.0 - bottom / usual, 0.0, 1.0);
    stride /= 1.0 + low;
    uint hidden = 0u;
    float u = jitter.x * stride, shortest = LEAST_SPLIT / length(walk.spoke), splits = 0.0, slope = 0.0;
    bool was_clear = false;
    do {
        float last_slope = slope;
        Tap here = tap_at(r, walk, splits > 0.0 ? 0.5 * (a.t + b.t) : mix(along_spoke(u), u * u, low)), from = a, to = b;
        if (splits > 0.0) {
            if (dot(jumps(a, here) - jumps(here, b), vec2(1.0, 0.5)) < 0.0) a = to = here;
            else b = from = here;
            splits--;
        } else {
            a = farthest;
            b = farthest = here;
            u += stride;
            bool has_edge = are_unlike(a, b) && b.t - a.t > shortest;
            // A blocker that one tap alone has met also stands for those that the taps miss.
            // Narrowed to its true width, it would leave ropes and twigs too faint.
            splits = has_edge && !(was_clear && b.top == 0.0) ? SPLITS : 0.0;
            was_clear = a.top == 0.0;
            // A slope shares its jump among the halves, and an edge keeps it whole.
            slope = has_edge ? 0.5 * jumps(a, b).x : 1e30;
        }
        hidden |= hidden_between(from, to, last_slope, jitter.y);
    } while (u < 1.0 || splits > 0.0);
    hidden |= hidden_between(a, b, slope, jitter.y);
    // A blocker at the last tap runs on to the rim.
    if (farthest.top > 0.0) hidden |= bits_between(farthest.t * farthest.top, 1.0, jitter.y);
    return hidden;
}

// The bits of the light that are hidden along one spoke.
uint hidden_in_layers(Receiver r, Layers cone, vec2 rim_point, float stride, vec2 jitter) {
    uint hidden = 0u;
    vec3 layer = UPPER;
    do {
        uint own = hidden_in_layer(r, cone, layer, rim_point, stride, jitter);
        hidden |= noted_bits(own, layer.y + 2.0 * layer.z);
        layer = layer.x > 0.0 && cone.radii.y > 0.0 ? MIDDLE : LOWEST * (1.0 - layer.z);
    } while (dot(layer, cone.radii) > 0.0 && hidden != ALL_BITS);
    return hidden;
}

// One loop for this and swept_in_map would make llvmpipe start both walks on every spoke.
Shadow swept_in_layers(Receiver r, Layers cone, Fan fan) {
    do {
        Spoke spoke = next_spoke(r, fan);
        count_bits(fan, spoke, hidden_in_layers(r, cone, spoke.rim_point, fan.stride, spoke.jitter));
    } while (fan.number < fan.spokes);
    return shadow_of(r, fan);
}
