// The light that leaves the glass itself. One draw serves all the views in an atlas, and atlases add up.

#include "gpu/notes.glsl"
#include "bounce/probes.glsl"
#include "frame/lighting.glsl"
#include "glass/in_view.glsl"
#include "glass/maps.glsl"
#include "shadow/cascades/choice.glsl"
#include "shadow/pcss.glsl"
#include "uniforms/atlas.glsl"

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

// The shadow by the one or two `views` that serve this level, each times its weight; and the sum of those.
vec4 weighted_shadow(vec2 views, float level, vec3 geometric, ivec2 pixel) {
    vec4 sum = vec4(0.0);
    do {
        use_view(int(views.x));
        Receiver r = receiver_on(offset / eye_depth(), eye_depth(), geometric, false);
        sum += view_weight(level, pixel) * vec4(shadow_on(r, pixel), 1.0);
    } while (++views.x <= views.y);
    return sum;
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
    float level = levels_of(offset).x, covered = coverage(), depth = eye_depth();
    vec2 views = vec2(max(floor(level), first_view), min(ceil(level), first_view + atlas_rows - 1.0));
    clip_hidden(depth);
    if (views.x > views.y || covered == 0.0) discard;

    vec4 lit = weighted_shadow(views, level, geometric, pixel);
    vec3 radiance = covered * direct_light(surface, offset) * lit.rgb;
    // The last light also brings the rest. The fog is taken as a backdrop, of which a pane hides a part.
    if (!is_further_light) {
#if BOUNCE
        Ambient around = ambient_at(offset, geometric, surface.normal);
#else
        Ambient around = open_sky(surface.normal);
#endif
        radiance += lit.a * (covered * indirect_light(surface, around, offset) - (1.0 - passed) * horizon);
    }
    radiance *= seen_through_others(pixel, depth, passed);
    light = vec4(fogged(radiance, vec3(0.0), length(offset)), 0.0);
}
