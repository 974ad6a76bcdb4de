// A light's depth buffer holds (1 - height) / 2. With the usual 1 - height, a lamp's clip-space z is
// almost its w, and only their tiny difference tells the height. Clipping a large floor rounds that
// away, and the floor shades itself. Here z is almost a constant, which clipping keeps.

// 0 where the buffer is clear, and beyond the far plane.
#define height_of_depth(depth) clamp(1.0 - 2.0 * (depth), 0.0, 1.0)
