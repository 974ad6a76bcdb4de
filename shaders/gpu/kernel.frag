// Runs a kernel as a fragment shader.

#if UINT_TARGET
out uvec4 result;
#else
out vec4 result;
#endif

uniform ivec2 traced_texel;

void main() {
    ivec2 texel = ivec2(own_position());
#if defined(COUNT_TAPS)  // see taps_per_pixel in lab/bench.py
    kernel(texel);
    result = vec4(reads_taken);
#elif defined(NOTES)
    wanted_note = texel.y * NOTES + texel.x;
    kernel(traced_texel);
    result = kept_note;
#else
    result = kernel(texel);
#endif
}
