// What each view of a light serves, for giving each pixel its own.

layout(std140) uniform RegionsUniforms {
    // For each finer cascade: its centre in cascade 0, and how many of its texels span one there.
    // For each face of a cube that is drawn: the plane that gives the depth along its axis.
    vec4 view_regions[8];
};
