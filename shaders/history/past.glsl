// Where a pixel's surface was in the last frame. Any camera pass may include this.

#include "uniforms/frame.glsl"
#include "uniforms/history.glsl"

struct Past {
    vec2 uv;
    float trust;      // 1 if this light's history shows that very surface there, falling to 0
    bool in_picture;  // false in a still, after a cut, and for what has just come in over the border
};

#if MOTION
uniform sampler2D motion;
#endif

Past past_of(ivec2 pixel) {
    vec3 moved = vec3(0.0, 0.0, -1.0);
#if MOTION
    moved = texelFetch(motion, pixel, 0).xyz;
#endif
    vec2 uv = (vec2(pixel) + 0.5 + moved.xy) * gbuffer_texel;
    return Past(uv, light_has_past ? max(moved.z, 0.0) : 0.0, moved.z >= 0.0);
}

// Catmull and Rom's weights of four texels in a row, at `f` of the way between the middle two.
// A history that is read bilinearly blurs a little more in every frame.
vec4 cubic_weights(float f) {
    return f * (vec4(-0.5, 0.0, 0.5, 0.0) + f * (vec4(1.0, -2.5, 2.0, -0.5) + f * vec4(-0.5, 1.5, -1.5, 0.5)))
         + vec4(0.0, 1.0, 0.0, 0.0);
}
