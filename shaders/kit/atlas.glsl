// Stands in for gpu/atlas.glsl in the porting kit, where a texture holds one view.

#define atlas_row 0.0
#define atlas_share 1.0
#define in_atlas(uv, margin) (uv)
#define view_size(atlas) vec2(textureSize(atlas, 0))
#define own_position() gl_FragCoord.xy
