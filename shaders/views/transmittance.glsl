// The fraction of the light's red, green and blue that each point gets, with no gamma.

uniform sampler2D visibility, absorbed;

vec4 kernel(ivec2 pixel) {
    vec3 seen = fetch(visibility, pixel).rrr;
#if GLASS
    seen *= 1.0 - fetch(absorbed, pixel).rgb;
#endif
    return vec4(seen, 1.0);
}
