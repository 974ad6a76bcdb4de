// Stands in for frame/light.glsl in the porting kit, whose one light reaches everything.

bool needs_shadow(vec3 offset) {
    return true;
}
