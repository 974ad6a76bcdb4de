// Runs a kernel as a fragment shader.

out vec4 result;

void main() {
    result = kernel(ivec2(gl_FragCoord.xy));
}
