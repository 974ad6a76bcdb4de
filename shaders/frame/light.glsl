// The light, as shading sees it.

#include "uniforms/light.glsl"

const float SCATTERED = 0.25;  // of a lamp's light, by a fog that hides everything

vec3 toward_light(vec3 offset) {
    return light_place.xyz - offset * light_place.w;
}

float cone_falloff(vec3 to_light) {
    float inward = -dot(normalize(to_light), light_forward) - cone_cosines.x;
    float t = clamp(inward / (cone_cosines.y - cone_cosines.x), 0.0, 1.0);
    return has_inner_cone ? t * t : smoothstep(0.0, 1.0, t);
}

// The window that glTF recommends, squared so that it leaves no visible rim.
float range_falloff(vec3 to_light) {
    float near = min(dot(to_light, to_light) / (light_range * light_range), 1.0);
    return (1.0 - near * near) * (1.0 - near * near);
}

bool reaches(vec3 to_light) {
    return cone_falloff(to_light) * range_falloff(to_light) > 0.0;
}

// Among several lights, each pays only for the pixels that it lights.
bool needs_shadow(vec3 offset) {
    return SEVERAL == 0 || reaches(toward_light(offset));
}

vec3 incoming_light(vec3 to_light) {
    float spread = target_distance * target_distance / max(dot(to_light, to_light), 1e-12);
    return light_color * cone_falloff(to_light) * range_falloff(to_light) * spread;
}

// Lambert's formula for a polygon: the dot product of this with a normal is the irradiance.
vec3 rect_irradiance(vec3 to_light) {
    vec3 sum = vec3(0.0), corner = to_light - rect_across - rect_up;
    vec3 edge = 2.0 * rect_up, next_edge = 2.0 * rect_across;
    for (int i = 0; i < 4; i++) {
        vec3 normal = cross(edge, corner), turned = -edge;
        float sine = max(length(normal), 1e-20);
        sum += 0.5 * atan(sine, dot(corner, corner + edge)) * normal / sine;
        corner += edge;
        edge = next_edge;
        next_edge = turned;
    }
    return sum;
}

// A leaf is lit through its thickness, so its shadow is that of the side toward the light.
vec3 shadowed_side(vec3 normal, vec3 offset, float translucency) {
    return translucency > 0.0 && dot(normal, toward_light(offset)) < 0.0 ? -normal : normal;
}
