// Adds one cascade's part of each pixel to that of the wider ones.

uniform sampler2D visibility, cascade_level, blended;
uniform float cascade;

vec4 kernel(ivec2 pixel) {
    float part = max(1.0 - abs(fetch(cascade_level, pixel).r - cascade), 0.0);
    float so_far = cascade > 0.0 ? fetch(blended, pixel).r : 1.0;
    return vec4(so_far - part * (1.0 - fetch(visibility, pixel).r));
}
