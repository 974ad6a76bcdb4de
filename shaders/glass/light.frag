// The light that leaves the glass itself. Each shadow view adds the fragments that it serves.

#include "gpu/notes.glsl"
#include "frame/lighting.glsl"
#include "glass/in_view.glsl"
#include "glass/maps.glsl"
#include "gpu/view.glsl"
#include "shadow/receiver.glsl"
#include "uniforms/regions.glsl"

uniform sampler2D glass_front;

out vec4 light;

const float SEARCH_TAPS = 12.0, FILTER_TAPS = 24.0;
const float MARGIN = 1.0 / 16.0;  // of a finer cascade, which is left for its penumbrae

// How much of the point is the running view's: it goes to the finest cascade that holds it, or to
// its face of a cube.
float own_part() {
    vec4 point = vec4(offset, 1.0), projected = map_from_offset * point;
    if (glow_radius > 0.0) {
        int face = 0;
        for (int i = 1; i < 6; i++) face = dot(view_regions[i], point) > dot(view_regions[face], point) ? i : face;
        return float(face == view_index);
    }
    vec3 own = view_index > 0 ? view_regions[view_index - 1].xyz : vec3(vec2(0.5 * map_size), 1.0);
    vec2 in_widest = own.xy + (projected.xy / projected.w - 0.5 * map_size) / own.z;
    float level = 0.0, held = float(projected.w > 0.0);
    for (int i = 0; i < 7 * int(CASCADED); i++) {
        vec2 away = abs(in_widest - view_regions[i].xy) * view_regions[i].z * map_texel;
        held = clamp((0.5 - max(away.x, away.y)) / MARGIN - 1.0, 0.0, held);
        level += held;
    }
    return max(1.0 - abs(level - float(view_index)), 0.0);
}

// Glass is in no G-buffer, so no technique shades it. This is a small PCSS.
vec3 shadow_on(Receiver r) {
    vec2 heading = direction(2.0 * PI * (dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)) + phase.x));
    float search = min(widest_penumbra(r), MARGIN * map_size), lit = 0.0;
    vec2 rises = vec2(0.0, 1e-9);
    for (float i = 0.0; i < SEARCH_TAPS; i++) {
        float away = search * i / SEARCH_TAPS, rise = blocker_rise(r, r.position + heading * away);
        if (penumbra_scale * rise > away) rises += vec2(rise, 1.0);
        heading = rotated(heading, GOLDEN_TURN);
    }
    float radius = max(penumbra_scale * rises.x / rises.y, 1.0);
    for (float i = 0.5; i < FILTER_TAPS; i++) {
        lit += is_lit(r, r.position + rim_of(r, heading) * radius * sqrt(i / FILTER_TAPS));
        heading = rotated(heading, GOLDEN_TURN);
    }
    float own = blocking_height(r, pane_texel_centre(r.position)) + 2.0 * texel_height(r.height);
    return mix(lit / FILTER_TAPS * tint_over(r.position, own), vec3(1.0), fade(r));
}

void main() {
    vec3 geometric, shading, base = albedo(), finished = finish();
    find_normals(geometric, shading);
    Finish own = Finish(base, base * (1.0 - transmission()), finished.x, finished.y);
    Surface surface = Surface(own, normalize(shading), emission(), finished.z, 0.0, facet, UNLIT == 1);
    vec3 passed = transmittance(), horizon = haze(normalize(offset));
    float part = own_part(), covered = coverage(), depth = 1.0 / gl_FragCoord.w;
    Receiver r = receiver_on(offset / depth, depth, geometric, false);
    clip_hidden();
    if (part == 0.0) discard;

    vec3 radiance = covered * direct_light(surface, offset) * (has_maps && r.in_map ? shadow_on(r) : vec3(1.0));
    // The first light also brings the rest. The fog is taken as a backdrop, of which a pane hides a part.
    if (!has_other_lights) radiance += covered * indirect_light(surface, offset) - (1.0 - passed) * horizon;
    vec4 front = texelFetch(glass_front, ivec2(gl_FragCoord.xy), 0);
    radiance *= depth > 1.00001 * front.x ? front.yzw : vec3(1.0);
    light = vec4(part * fogged(radiance, vec3(0.0), length(offset)), 0.0);
}
