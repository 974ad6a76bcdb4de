// Places a vertex. The light's pass and the camera's share this, so shadows follow every pose.

#include "gpu/place.glsl"
#include "scene/skinning.glsl"
#include "scene/wind.glsl"
#include "uniforms/draw.glsl"

uniform vec4 base_color;
uniform float time;

in vec3 in_position, in_normal;
in vec2 in_uv;
in vec4 in_color;
in vec2 in_shape;  // `facet` and `solid`
in vec4 in_row0, in_row1, in_row2;  // of world_from_mesh
in vec3 in_tint;
in vec3 in_wind;  // strength, phase, and the mesh's height above its object's foot
#if PER_VIEW
in float in_view;  // an instance is drawn once for each view that sees it
#endif

out vec3 offset;  // from the eye, along the world's axes
out vec3 normal;
out vec2 uv;
out vec4 color;
out float facet;
out vec3 clip;  // x, y and w
out float solid;  // 1 if it encloses a volume, counter-clockwise from outside; -1 if clockwise

#if MOTION
uniform float last_time;
in vec3 in_last_position;
in vec4 in_last_row0, in_last_row1, in_last_row2;
out vec3 last_clip;  // the pixel that it was in, times its depth; and that depth
#endif

vec3 placed(vec3 position, mat4x3 world_from_mesh, float seconds) {
    vec3 local = mat3(world_from_mesh) * position;
    local += wind(local + vec3(0.0, in_wind.z, 0.0), in_wind.x, in_wind.y, seconds);
    return local + world_from_mesh[3];
}

void main() {
#if PER_VIEW
    use_view(int(first_view + in_view));
#endif
    mat4x3 world_from_mesh = transpose(mat3x4(in_row0, in_row1, in_row2)) * skin(0);
    vec3 world = placed(in_position, world_from_mesh, time);
#if MOTION
    mat4x3 last_from_mesh = transpose(mat3x4(in_last_row0, in_last_row1, in_last_row2)) * skin(1);
    last_clip = (last_pixel_from_world * vec4(placed(in_last_position, last_from_mesh, last_time), 1.0)).xyw;
#endif

    // The cofactor matrix keeps normals upright under any scale; a mirror turns them inward.
    mat3 axes = mat3(world_from_mesh);
    mat3 cofactor = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = cofactor * in_normal;
    normal *= inversesqrt(max(dot(normal, normal), 1e-36));
    offset = world - eye;
    uv = in_uv;
    facet = in_shape.x;
    solid = in_shape.y * sign(dot(axes[0], cofactor[0]));
    color = base_color * in_color * vec4(in_tint, 1.0);
    vec4 projected = projections[view_index].clip_from_world * vec4(world, 1.0);
    clip = projected.xyw;
    place(projected);
}
