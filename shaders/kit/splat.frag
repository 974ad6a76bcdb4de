in vec2 away;
in vec4 value;

out vec4 result;

void main() {
    result = value * max(1.0 - dot(away, away), 0.0);
}
