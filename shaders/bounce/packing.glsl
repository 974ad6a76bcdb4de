// An Ambient in four floats. The last holds four numbers of six bits.

#include "bounce/ambient.glsl"

const vec4 DIGITS = vec4(1.0, 64.0, 4096.0, 262144.0);

// The colour makes up for the gradient's rounding, so this normal gets just the light that it had.
vec4 pack_ambient(Ambient around, vec3 normal) {
    vec4 digits = round(vec4(31.0 * around.gradient + 31.0, 63.0 * around.sky));
    vec3 color = light_toward(around, normal) / (1.0 + dot(digits.xyz / 31.0 - 1.0, normal));
    return vec4(color, dot(digits, DIGITS));
}

Ambient unpack_ambient(vec4 stored) {
    vec4 shifted = floor(stored.w / DIGITS), digits = shifted - 64.0 * vec4(shifted.yzw, 0.0);
    return Ambient(stored.rgb, digits.xyz / 31.0 - 1.0, digits.w / 63.0);
}
