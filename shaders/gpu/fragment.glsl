// Comes before every fragment shader, as fragment.frag comes after it.

#include "gpu/atlas.glsl"

uniform float row_height;  // of a view's part of the target, if that is an atlas

// gl_FragCoord within that part.
vec2 own_position() {
    return gl_FragCoord.xy - vec2(0.0, IN_ATLAS == 1 ? atlas_row * row_height : 0.0);
}

#define main shade_fragment
