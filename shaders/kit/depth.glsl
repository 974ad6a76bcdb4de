// Stands in for shadow/depth.glsl in the porting kit, whose maps are an engine's usual ones.

#define height_of_depth(depth) (1.0 - (depth))
