// Runs a kernel as a fragment shader.

#if UINT_TARGET
out uvec4 result;
#else
out vec4 result;
#endif

void main() {
#ifdef COUNT_TAPS
    kernel(ivec2(gl_FragCoord.xy));
    result = vec4(taps_taken);
#else
    result = kernel(ivec2(gl_FragCoord.xy));
#endif
}
