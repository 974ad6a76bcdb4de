// The light's disc.

const float PI = 3.14159265;
const float GOLDEN_ANGLE = 2.39996323;  // 137.5 degrees
const vec2 GOLDEN_TURN = vec2(-0.7373688, 0.6754903);  // its cosine and sine

// The fraction of the unit disc that lies to the left of x = t.
float disc_fraction(float t) {
    if (abs(t) >= 1.0) return step(0.0, t);
    return clamp(0.5 + (t * sqrt(1.0 - t * t) + asin(t)) / PI, 0.0, 1.0);
}

// Turns `v` by the angle of the unit vector `turn`.
vec2 rotated(vec2 v, vec2 turn) {
    return vec2(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
}

vec2 direction(float radians) {
    return vec2(cos(radians), sin(radians));
}
