// The camera's pass: what later passes need to know of the surface behind each pixel.

#include "frame/packing.glsl"
#include "scene/material.glsl"

uniform float translucency;

in vec3 offset;
in vec3 normal;

layout(location = 0) out vec4 gbuffer_albedo;
layout(location = 1) out vec2 gbuffer_normal;  // for shading
layout(location = 2) out vec2 gbuffer_geometric_normal;  // the triangle's own
layout(location = 3) out float gbuffer_depth;  // along the camera's axis; 0 is the background

void main() {
    gbuffer_depth = 1.0 / gl_FragCoord.w;
    vec3 geometric = cross(dFdx(offset) / gbuffer_depth, dFdy(offset) / gbuffer_depth);
    // It faces the eye.
    geometric = dot(geometric, geometric) > 1e-30 ? normalize(geometric) : -normalize(offset);
    gbuffer_albedo = vec4(sqrt(albedo()), translucency);  // the root spends 8 bits where they show
    clip_leaves();

    float agreement = dot(normal, geometric);
    gbuffer_normal = pack_normal(abs(agreement) > 1e-3 ? normal * sign(agreement) : geometric);
    gbuffer_geometric_normal = pack_normal(geometric);
}
