// A rectangle lights all that is before it, but its maps end at 87.5 degrees, as in light/rect.py.

vec2 within_rect_reach(vec2 tangent) {
    const float REACH = 22.9;
    return tangent * REACH / max(max(abs(tangent.x), abs(tangent.y)), REACH);
}
