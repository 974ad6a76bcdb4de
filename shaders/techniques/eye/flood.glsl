// The flood of `jfa-eye`, across the picture.

#include "techniques/eye/surface.glsl"
#include "techniques/jump.glsl"

const float STRANGER = 1e6;  // a pixel hands on the seed of another surface only if it has no other

Surface own_surface;

vec3 place_of(ivec2 pixel) {
    own_surface = surface_at(pixel);
    return vec3(vec2(pixel) + 0.5, 0.0);
}

float cost(Seed seed, vec3 place) {
    if (!lies_on(own_surface, offset_of(seed.position, seed.behind))) {
        return STRANGER + distance(seed.position, place.xy);
    }
    float away = distance_to(own_surface, seed);
    return NEAREST == 1 ? away : min((away + 0.5 * own_surface.pixel) / seed.height, 0.5 * STRANGER);
}
