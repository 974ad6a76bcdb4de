// Which views a pass is running for, and how many lie in one texture.

layout(std140) uniform AtlasUniforms {
    float first_view;
    float atlas_rows;
};
