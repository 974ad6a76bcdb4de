// A tile that needed no work has no noise to blend away.

uniform sampler2D visibility;

vec4 kernel(ivec2 pixel) {
    return vec4(fetch(visibility, pixel).r, 0.0, 0.0, 0.0);
}
