in vec4 value;

out vec4 result;

void main() {
    vec2 away = 2.0 * gl_PointCoord - 1.0;
    result = value * max(1.0 - dot(away, away), 0.0);
}
