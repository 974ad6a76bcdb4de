// Places the cuts. Each receiver of a grid splats the two heights that it needs over its cone toward the
// light: part of the way up to its highest blocker. The widest cones get the most weight.

#include "gpu/splat.glsl"
#include "shadow/cascades/wide_cones.glsl"
#include "techniques/sweep/cut.glsl"
#include "techniques/sweep/highest.glsl"

Splat splat(int number) {
    const ivec2 GRID = ivec2(COLUMNS, ROWS);
    ivec2 last = textureSize(gbuffer_depth, 0) - 1;
    ivec2 pixel = ivec2(number % COLUMNS, number / COLUMNS) * last / (GRID - 1);
    Receiver r = receiver_at(pixel);
    // It stands for all the pixels as far as the next one.
    float extent = min(r.footprint * float(last.x) / float(COLUMNS), 64.0);
    bool is_shaded = r.in_map && r.above_horizon > 0.0;
#if CASCADED
    is_shaded = is_shaded && (is_served(level_at(pixel), pixel) || holder_at(pixel) == view_index);
#endif
    float radius = is_shaded ? upper_radius(r, extent) : 0.0;
    bool needs_layers = radius >= float(LEAST_RADIUS) && !in_umbra(r, radius, extent);
#if WIDE_CONES  // this view has only the lower part of a cone that is split
    if (is_shaded && holder_at(pixel) < view_index) needs_layers = true, radius = wide_radius();
#endif
    if (!needs_layers) return Splat(vec2(0.0), 0.0, vec4(0.0));
    float weight = pow(radius / 64.0, 4.0);
    vec2 wanted = r.height + CUT_FRACTIONS * radius / penumbra_scale;
    float cells = (radius + extent) * map_texel * float(target_size.x) + 1.0;
    return Splat(r.position * map_texel, cells, weight * vec4(wanted, 1.0, 0.0));
}
