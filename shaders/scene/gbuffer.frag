// The camera's pass: what later passes need to know of the surface behind each pixel.

#include "frame/packing.glsl"
#include "scene/details.glsl"

uniform float translucency;

// A device with four draw buffers takes two draws: PART 1, and then PART 2.
#if PART == 2
vec4 gbuffer_albedo;
vec2 gbuffer_normal, gbuffer_geometric_normal;
float gbuffer_depth;
#else
layout(location = 0) out vec4 gbuffer_albedo;
layout(location = 1) out vec2 gbuffer_normal;  // for shading
layout(location = 2) out vec2 gbuffer_geometric_normal;  // the triangle's own
layout(location = 3) out float gbuffer_depth;  // along the camera's axis; 0 is the background
#endif

#if MOTION
in vec3 last_clip;
layout(location = 4) out vec4 gbuffer_motion;  // pixels to where it was, and its old inverse depth
layout(location = 5) out vec4 gbuffer_material;  // these two are bound only if they are read
layout(location = 6) out vec4 gbuffer_emission;
#elif PART == 0
layout(location = 4) out vec4 gbuffer_material;
layout(location = 5) out vec4 gbuffer_emission;
#elif PART == 2
layout(location = 0) out vec4 gbuffer_material;
layout(location = 1) out vec4 gbuffer_emission;
#else
vec4 gbuffer_material, gbuffer_emission;
#endif

void main() {
    gbuffer_depth = eye_depth();
    gl_FragDepth = logarithmic_depth(gbuffer_depth);
    vec3 geometric, shading;
    find_normals(geometric, shading);
    gbuffer_geometric_normal = pack_normal(geometric);
    gbuffer_normal = pack_normal(shading);
    // The root spends 8 bits where they show. gbuffer.glsl reads the alpha.
    gbuffer_albedo = vec4(sqrt(albedo()), UNLIT == 1 ? UNLIT_ALPHA : max(translucency, facet));
    gbuffer_material = vec4(finish(), 0.0);
    gbuffer_emission = vec4(pack_emission(emission()), 0.0);
#if MOTION
    vec2 moved = last_clip.xy / last_clip.z - gl_FragCoord.xy;
    gbuffer_motion = last_clip.z > 0.0 ? vec4(moved, 1.0 / last_clip.z, 0.0) : vec4(6e4);
#endif
    clip_leaves();
}
