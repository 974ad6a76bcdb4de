// The camera's pass: what later passes need to know of the surface behind each pixel.

#include "frame/packing.glsl"
#include "scene/details.glsl"

uniform float translucency;

in vec3 offset;
in vec3 normal;
in float facet;

layout(location = 0) out vec4 gbuffer_albedo;
layout(location = 1) out vec2 gbuffer_normal;  // for shading
layout(location = 2) out vec2 gbuffer_geometric_normal;  // the triangle's own
layout(location = 3) out float gbuffer_depth;  // along the camera's axis; 0 is the background
#if MOTION
in vec3 last_clip;
layout(location = 4) out vec4 gbuffer_motion;  // pixels to where it was, and its old inverse depth
layout(location = 5) out vec4 gbuffer_material;
#else
layout(location = 4) out vec4 gbuffer_material;  // emission, and roughness; bound only if it is read
#endif

void main() {
    gbuffer_depth = 1.0 / gl_FragCoord.w;
    // A logarithm is as precise near as far, so nothing that is in view need be clipped.
    gl_FragDepth = 0.5 + log2(gbuffer_depth) / 64.0;
    vec3 along_x = dFdx(offset) / gbuffer_depth, along_y = dFdy(offset) / gbuffer_depth;
    vec3 geometric = cross(along_x, along_y);  // it faces the eye
    geometric = dot(geometric, geometric) > 1e-30 ? normalize(geometric) : -normalize(offset);
    gbuffer_geometric_normal = pack_normal(geometric);

    float agreement = dot(normal, geometric);
    vec3 smoothed = abs(agreement) > 1e-3 ? normal * sign(agreement) : geometric;
    gbuffer_normal = pack_normal(bumped(smoothed, along_x, along_y));
    // The root spends 8 bits where they show. gbuffer.glsl reads the alpha.
    gbuffer_albedo = vec4(sqrt(albedo()), UNLIT == 1 ? UNLIT_ALPHA : max(translucency, facet));
    vec4 material = emission_and_roughness_here();
    gbuffer_material = vec4(pack_emission(material.rgb), material.a);
#if MOTION
    vec2 moved = last_clip.xy / last_clip.z - gl_FragCoord.xy;
    gbuffer_motion = last_clip.z > 0.0 ? vec4(moved, 1.0 / last_clip.z, 0.0) : vec4(6e4);
#endif
    clip_leaves();
}
