// A per-view target is an atlas: a light's views lie one above the other in one texture.

float atlas_row = 0.0;    // of the view in use
float atlas_share = 1.0;  // of the texture's height, that one view takes

// From 0 to 1 across the view in use, to the same place in the atlas. The sampler clamps to the sides,
// and `margin` keeps a read from the views above and below.
vec2 in_atlas(vec2 uv, float margin) {
    return vec2(uv.x, (clamp(uv.y, margin, 1.0 - margin) + atlas_row) * atlas_share);
}

// Of one view's part, in texels.
vec2 view_size(sampler2D atlas) {
    return round(vec2(textureSize(atlas, 0)) * vec2(1.0, atlas_share));
}
