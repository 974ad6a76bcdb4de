// Which views a pass is running for, and how many lie in one texture.

layout(std140) uniform AtlasUniforms {
    float first_view;
    float atlas_rows;
    vec4 atlas_places[8];  // each view's row and share, as a GPU holds what it loads in scalar registers
};
