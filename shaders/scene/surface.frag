// The camera's pass: what later passes need to know of the surface behind each pixel.

#include "frame/packing.glsl"
#include "scene/material.glsl"

uniform float translucency;
uniform vec4 light_place;

in vec3 offset;
in vec3 normal;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec2 surface_normal;  // for shading
layout(location = 2) out vec2 surface_facet;   // the triangle's own, for shadows
layout(location = 3) out float surface_depth;  // along the camera's axis; 0 is the background

void main() {
    surface_depth = 1.0 / gl_FragCoord.w;
    vec3 facet = cross(dFdx(offset) / surface_depth, dFdy(offset) / surface_depth);
    facet = dot(facet, facet) > 1e-30 ? normalize(facet) : -normalize(offset);  // toward the eye
    surface_color = vec4(sqrt(albedo()), translucency);  // the root spends 8 bits where they show
    clip_leaves();

    float agreement = dot(normal, facet);
    surface_normal = pack_normal(abs(agreement) > 1e-3 ? normal * sign(agreement) : facet);
    // A leaf is lit through its thickness, so its shadow is that of the side toward the light.
    bool backlit = dot(facet, light_place.xyz - offset * light_place.w) < 0.0;
    surface_facet = pack_normal(backlit && translucency > 0.0 ? -facet : facet);
}
