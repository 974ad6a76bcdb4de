// The camera's surfaces. Positions are offsets from the eye, which keeps them small anywhere.

#include "frame/packing.glsl"

uniform sampler2D surface_color, surface_normal, surface_facet, surface_depth;
uniform mat3 ray_from_pixel;
uniform float pixel_width;  // in metres, one metre ahead
uniform vec2 surface_texel;

// One pixel of a surface target, from a pass of any size.
vec4 surface_at(sampler2D surface, ivec2 pixel) {
    return textureLod(surface, (vec2(pixel) + 0.5) * surface_texel, 0.0);
}

// Through the pixel's centre, to one metre along the camera's axis.
vec3 pixel_ray(ivec2 pixel) {
    return ray_from_pixel * vec3(vec2(pixel) + 0.5, 1.0);
}
