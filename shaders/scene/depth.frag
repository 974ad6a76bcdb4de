// The light's pass with nothing but a depth buffer.

#include "scene/material.glsl"

void main() {
    clip_leaves();
}
