// What each view of a light serves, for giving each pixel its own.

layout(std140) uniform RegionsUniforms {
    // For each finer cascade: its centre in cascade 0, and how many of its texels span one there.
    vec4 view_regions[8];
    // For each view on a cube: the plane that gives the depth along its face's axis.
    vec4 face_planes[8];
};
