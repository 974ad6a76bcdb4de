// The test vectors' casters, for the layers' draw. An engine has its own shadow pass's shader.

uniform mat4 light_clip_from_world;

in vec4 corner;  // its place in the world, and `solid`

out float solid;

void main() {
    solid = corner.w;
    gl_Position = light_clip_from_world * vec4(corner.xyz, 1.0);
}
