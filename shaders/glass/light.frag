// The light that leaves the glass itself. Each shadow view adds the fragments that it serves.

#include "gpu/notes.glsl"
#include "bounce/probes.glsl"
#include "frame/lighting.glsl"
#include "glass/in_view.glsl"
#include "glass/maps.glsl"
#include "shadow/cascades/choice.glsl"
#include "shadow/pcss.glsl"

uniform sampler2D glass_front, glass_stack;

out vec4 light;

// Glass is in no G-buffer, so no technique's passes reach it. With no pyramid, the search is bounded.
Shadow shadow(Receiver r, ivec2 pixel) {
    return pcss(r, pixel, min(widest_penumbra(r), map_size / 16.0));
}

vec3 shadow_on(Receiver r, ivec2 pixel) {
    float own = blocking_height(r, pane_texel_centre(r.position)) + 2.0 * texel_height(r.height);
    vec3 tint = mix(tint_over(r.position, own), vec3(1.0), r.in_map ? fade(r) : 1.0);
    return has_maps ? resolved_shadow(r, pixel, true).visibility * tint : vec3(1.0);
}

// How much of a pane's light reaches the eye. That is exact for the nearest two. Further ones are taken
// as mixed evenly, so that together they cover just what they take (order-independent transparency).
vec3 seen_through_others(ivec2 pixel, float depth, vec3 passed) {
    vec4 front = texelFetch(glass_front, pixel, 0);
    vec3 own = optical_depth(passed), behind = texelFetch(glass_stack, pixel, 0).rgb - optical_depth(front.yzw);
    return depth > 1.00001 * front.x ? front.yzw * mean_within(max(behind, own)) / mean_within(own) : vec3(1.0);
}

void main() {
    vec3 geometric, shading, base = albedo(), finished = finish();
    find_normals(geometric, shading);
    Finish own = Finish(base, base * (1.0 - transmission()), finished.x, finished.y);
    Surface surface = Surface(own, normalize(shading), emission(), finished.z, 0.0, facet, UNLIT == 1);
    vec3 passed = transmittance(), horizon = haze(normalize(offset));
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int view = view_index;
    use_view(0);
    float level = levels_of(offset).x;
    use_view(view);
    float part = view_weight(level, pixel), covered = coverage(), depth = eye_depth();
    Receiver r = receiver_on(offset / depth, depth, geometric, false);
    clip_hidden(depth);
    if (part * covered == 0.0) discard;

    vec3 radiance = covered * direct_light(surface, offset) * shadow_on(r, pixel);
    // The first light also brings the rest. The fog is taken as a backdrop, of which a pane hides a part.
#if BOUNCE
    Ambient around = ambient_at(offset, geometric, surface.normal);
#else
    Ambient around = open_sky(surface.normal);
#endif
    if (!has_other_lights) radiance += covered * indirect_light(surface, around, offset) - (1.0 - passed) * horizon;
    radiance *= seen_through_others(pixel, depth, passed);
    light = vec4(part * fogged(radiance, vec3(0.0), length(offset)), 0.0);
}
