// The light, as shading sees it.

uniform vec4 light_place;  // a spot's offset from the eye and 1, or the way to the sun and 0
uniform vec3 light_forward;
uniform vec3 light_color;
uniform vec2 cone_cosines;      // where a spot's light ends, and where it is whole
uniform float target_distance;  // at which a spot has its stated intensity

vec3 toward_light(vec3 offset) {
    return light_place.xyz - offset * light_place.w;
}

float cone_falloff(vec3 to_light) {
    return smoothstep(cone_cosines.x, cone_cosines.y, -dot(normalize(to_light), light_forward));
}

vec3 incoming_light(vec3 to_light) {
    float spread = target_distance * target_distance / max(dot(to_light, to_light), 1e-12);
    return light_color * cone_falloff(to_light) * spread;
}

// A leaf is lit through its thickness, so its shadow is that of the side toward the light.
vec3 shadowed_side(vec3 normal, vec3 offset, float translucency) {
    return translucency > 0.0 && dot(normal, toward_light(offset)) < 0.0 ? -normal : normal;
}
