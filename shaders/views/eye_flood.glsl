// The seeds (SHOWN is 0), the flood (1) or the penumbrae (2) of `jfa-eye`, over its hard shadows.

#include "frame/tile_borders.glsl"
#include "techniques/eye/surface.glsl"
#include "views/flood_colors.glsl"

uniform sampler2D flood, hard_shadows;

vec4 kernel(ivec2 pixel) {
    vec2 position = vec2(pixel) + 0.5, hard = fetch(hard_shadows, pixel).xy;
    Seed seed = unpack_seed(fetch(flood, pixel));
    Surface surface = surface_at(pixel);
    float facing = abs(dot(surface.normal, normalize(pixel_ray(pixel)))) * sign(surface.pixel);
    vec3 color = vec3(0.05, 0.06, 0.08) + 0.1 * facing + 0.2 * hard.x * step(0.0, hard.y);
    if (exists(seed) && lies_on(surface, offset_of(seed.position, seed.behind))) {
        float fraction = distance_to(surface, seed) / seed.height;
        if (SHOWN == 0) color = SEED_COLOR;
        if (SHOWN == 1) color = flood_color(position - seed.position);
        if (SHOWN == 2 && fraction < 1.0 && hard.y >= 0.0) color = penumbra_color(hard.x < 0.5, fraction);
    }
    return with_tile_borders(color, position.x * target_texel.x, target_texel.x);
}
